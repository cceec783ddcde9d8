package volumes_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func drawObject(t *rapid.T) metav1.Object {
	one := func(choices ...string) string { return fixture.OneOf(t, "choice", choices...) }
	claimName, volumeName, nodeName := one("c", "d", "e"), one("u", "v", "w"), one("n", "m")
	return fixture.OneOf(t, "object", objects{
		claim(claimName, one("1", "2")),
		with(claim(claimName, "1"), exclusive),
		boundClaim(claimName, volumeName),
		volume(volumeName, one("1", "2"), one(zone+" In a", zone+" NotIn a", corev1.LabelHostname+" In n m"), one(zone+" In c", zone+" In b")),
		with(volume(volumeName, "2"), func(v *pv) { v.Spec.CSI.VolumeHandle = one("x", "y") }),
		class(one(driver, manual)),
		limit(nodeName, driver, rapid.Int32Range(0, 2).Draw(t, "limit")),
		attachment(volumeName, nodeName),
	}...)
}

// recount answers from scratch whether a pod with one claim may go on a node.
type recount struct {
	c    *cluster.Cluster
	node cluster.NodeID
}

func get[T metav1.Object](r recount, namespace, name string) T {
	object, _ := cluster.TableOf[T](r.c).Get(namespace, name)
	return object
}

func (r recount) handle(name string) string {
	claim := get[*pvc](r, metav1.NamespaceDefault, name)
	if claim == nil {
		return ""
	}
	if volume := get[*pv](r, "", claim.Spec.VolumeName); volume != nil {
		return volume.Spec.CSI.VolumeHandle
	}
	if class := get[*storagev1.StorageClass](r, "", "late"); class != nil && class.Provisioner == driver {
		return "for " + name
	}
	return ""
}

func (r recount) overLimit(claim string) bool {
	name, handles := r.c.Name(r.node), map[string]bool{"": true}
	for _, pod := range r.c.Pods(r.node) {
		handles[r.handle(pod.Volumes[0].PersistentVolumeClaim.ClaimName)] = true
	}
	csiNode := get[*storagev1.CSINode](r, "", name)
	if csiNode == nil || handles[r.handle(claim)] {
		return false
	}
	for a := range cluster.TableOf[*storagev1.VolumeAttachment](r.c).All() {
		if volume := get[*pv](r, "", a.Name); volume != nil && a.Spec.NodeName == name {
			handles[volume.Spec.CSI.VolumeHandle] = true
		}
	}
	return len(handles) > int(*csiNode.Spec.Drivers[0].Allocatable.Count) // "" stands in for the new disk
}

func (r recount) inUse(claim *pvc) bool {
	return claim.Spec.AccessModes[0] == corev1.ReadWriteOncePod && slices.ContainsFunc(r.c.Order(), func(node cluster.NodeID) bool {
		return slices.ContainsFunc(r.c.Pods(node), func(p *cluster.Pod) bool { return p.Volumes[0].PersistentVolumeClaim.ClaimName == claim.Name })
	})
}

func (r recount) canBind(claim *pvc) bool {
	for v := range cluster.TableOf[*pv](r.c).All() {
		reached := v.Spec.NodeAffinity == nil || slices.ContainsFunc(v.Spec.NodeAffinity.Required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
			e := term.MatchExpressions[0]
			return slices.Contains(e.Values, r.c.Node(r.node).Labels[e.Key]) == (e.Operator == corev1.NodeSelectorOpIn)
		})
		if reached && v.Spec.AccessModes[0] == claim.Spec.AccessModes[0] && v.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 {
			return true
		}
	}
	return get[*storagev1.StorageClass](r, "", "late").Provisioner == driver
}

func TestIndexesAgreeWithARecount(t *testing.T) {
	seen := map[string]int{}
	fixture.Check(t, func(t *rapid.T) {
		c := cluster.New()
		put(c, class(manual), node("n", "a"), limit("n", driver, 1))
		specs := allFour(nil)
		check := func(plugin int) func(*cluster.Pod, cluster.NodeID) *engine.Status {
			framework, err := engine.NewFramework(c, engine.Profile{Plugins: specs[plugin : plugin+1]})
			if err != nil {
				t.Fatal(err)
			}
			return framework.Check
		}
		restrictions, limits, binding := check(0), check(1), check(2)
		expect := func(got *engine.Status, reason string, want bool) {
			if seen[got.String()]++; (got.String() == reason) != want || !want && got != nil {
				t.Fatalf("got %q; want %q: %t", got, reason, want)
			}
		}
		var placed []*cluster.Pod
		for range 60 {
			switch nodeName := fixture.OneOf(t, "node", "n", "m"); fixture.OneOf(t, "step", "set", "set", "set", "delete", "place", "remove", "node", "lose") {
			case "set":
				c.SetObject(drawObject(t))
			case "delete":
				c.DeleteObject(drawObject(t))
			case "place":
				placed = append(placed, c.NewPod(user("q", fixture.OneOf(t, "claim", "c", "d", "e"))))
				c.Place(placed[len(placed)-1], nodeName)
			case "remove":
				if len(placed) > 0 {
					c.Remove(placed[0])
					placed = placed[1:]
				}
			case "node":
				c.SetNode(node(nodeName, fixture.OneOf(t, "zone", "a", "b")))
			default:
				c.DeleteNode(nodeName)
			}
			for claim := range cluster.TableOf[*pvc](c).All() {
				for _, node := range c.Order() {
					p, r := c.NewPod(user("p", claim.Name)), recount{c, node}
					expect(restrictions(p, node), inUse, r.inUse(claim))
					expect(limits(p, node), tooMany, r.overLimit(claim.Name))
					if claim.Spec.VolumeName == "" && get[*storagev1.StorageClass](r, "", "late") != nil {
						expect(binding(p, node), noVolume, !r.canBind(claim))
					}
				}
			}
		}
	})
	if len(seen) != 4 {
		t.Errorf("the draws reached only %v", seen)
	}
}
