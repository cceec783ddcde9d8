package plugins_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

type port = corev1.ContainerPort

func listening(ports ...port) *corev1.Pod {
	pod := fixture.Pod("p", "")
	pod.Spec.Containers[0].Ports = ports
	return pod
}

func TestHostPortsClash(t *testing.T) {
	web := port{HostPort: 80}
	for _, c := range []struct {
		name         string
		held, wanted port
		clash        bool
	}{
		{"blanks are TCP on every address", web, port{HostPort: 80, HostIP: "0.0.0.0", Protocol: "TCP"}, true},
		{"another port", web, port{HostPort: 81}, false},
		{"another protocol", web, port{HostPort: 80, Protocol: "UDP"}, false},
		{"one address under all", web, port{HostPort: 80, HostIP: "10.0.0.1"}, true},
		{"all addresses over one", port{HostPort: 80, HostIP: "10.0.0.1"}, web, true},
		{"two addresses", port{HostPort: 80, HostIP: "10.0.0.1"}, port{HostPort: 80, HostIP: "10.0.0.2"}, false},
		{"no host port", port{ContainerPort: 80}, port{ContainerPort: 80}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := newAlone(t, plugins.NodePorts, plugins.Args{})
			a.SetNode(fixture.Node("n", "", ""))
			holder := a.NewPod(listening(c.held))
			a.Place(holder, "n")
			status := a.explain(listening(c.wanted)).Rejected["n"]
			wakes := a.wakes(listening(c.wanted), engine.Event{Kind: engine.PodRemoved, OldPod: holder})
			if (status != nil) != c.clash || status.Resolvable() != c.clash || wakes != c.clash {
				t.Errorf("got %q, resolvable %t, woken by the holder's removal %t", status, status.Resolvable(), wakes)
			}
		})
	}
}

func TestTakenPortsMatchARecount(t *testing.T) {
	names := []string{"n0", "n1", "n2"}
	ports := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) port {
		return port{
			HostPort: fixture.OneOf[int32](t, "port", 80, 81), Protocol: fixture.OneOf[corev1.Protocol](t, "protocol", "TCP", "UDP"),
			HostIP: fixture.OneOf(t, "address", "", "10.0.0.1", "10.0.0.2"),
		}
	}), 0, 2)
	clash := func(a, b port) bool {
		return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || a.HostIP == "" || b.HostIP == "")
	}
	fixture.Check(t, func(t *rapid.T) {
		a := newAlone(t, plugins.NodePorts, plugins.Args{})
		var placed []*cluster.Pod
		t.Repeat(map[string]func(*rapid.T){
			"add node":    func(t *rapid.T) { a.SetNode(fixture.Node(fixture.OneOf(t, "node", names...), "", "")) },
			"delete node": func(t *rapid.T) { a.DeleteNode(fixture.OneOf(t, "node", names...)) },
			"place": func(t *rapid.T) {
				placed = append(placed, a.NewPod(listening(ports.Draw(t, "ports")...)))
				a.Place(placed[len(placed)-1], fixture.OneOf(t, "node", names...))
			},
			"remove": func(t *rapid.T) {
				if len(placed) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(placed)-1).Draw(t, "pod")
				a.Remove(placed[i])
				placed = slices.Delete(placed, i, i+1)
			},
			"": func(t *rapid.T) {
				wanted := ports.Draw(t, "wanted")
				verdict := a.explain(listening(wanted...))
				for _, node := range a.Order() {
					taken := false
					for _, pod := range a.Pods(node) {
						for _, held := range pod.Object.Spec.Containers[0].Ports {
							taken = taken || slices.ContainsFunc(wanted, func(p port) bool { return clash(held, p) })
						}
					}
					if status := verdict.Rejected[a.Name(node)]; (status != nil) != taken {
						t.Fatalf("%s: got %q, but taken is %t", a.Name(node), status, taken)
					}
				}
			},
		})
	})
}
