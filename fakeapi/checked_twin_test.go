package fakeapi_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apiext"
)

// twinPod is a pod as the naive check knows it. Its rule, if any, is about the app other.
type twinPod struct {
	cpu                    int
	app, rule, other, node string
}

// twin is a check that counts everything afresh, beside the server that it mirrors.
type twin struct {
	cluster
	t      *testing.T
	random *rand.Rand
	zones  map[string]string
	known  map[string]*twinPod
	made   int
}

func (w *twin) pick(from ...string) string { return from[w.random.IntN(len(from))] }

func (w *twin) anyNode() string { return w.pick("a1", "a2", "b1", "extra") }

// count takes only pods whose nodes exist.
func (w *twin) count(test func(*twinPod) bool) (n int) {
	for _, p := range w.known {
		if w.zones[p.node] != "" && test(p) {
			n++
		}
	}
	return n
}

// cause tries the rules in the order of the plugins.
func (w *twin) cause(p *twinPod, node string) apiext.Cause {
	zone, cpu := w.zones[node], p.cpu
	for _, other := range w.known {
		if other.node == node {
			cpu += other.cpu
		}
	}
	inZone := func(zone string) int {
		return w.count(func(o *twinPod) bool { return o.app == p.other && w.zones[o.node] == zone })
	}
	skew, anywhere := 0, w.count(func(o *twinPod) bool { return o.app == p.other })
	for _, rival := range w.zones {
		skew = max(skew, inZone(zone)-inZone(rival))
	}
	if p.app == p.other {
		skew++
	}
	switch {
	case p.node != "":
		return apiext.CauseAlreadyBound
	case zone == "":
		return apiext.CauseMissingNode
	case p.rule == "port" && w.count(func(o *twinPod) bool { return o.rule == "port" && o.node == node }) > 0:
		return apiext.CausePorts
	case p.cpu > 0 && cpu > 4:
		return apiext.CauseResources
	case p.rule == "spread" && skew > 1:
		return apiext.CauseSpread
	case p.rule == "seek" && inZone(zone) == 0 && (p.app != p.other || anywhere > 0):
		return apiext.CausePodAffinity
	case p.rule == "shun" && inZone(zone) > 0,
		w.count(func(o *twinPod) bool { return o.rule == "shun" && o.other == p.app && w.zones[o.node] == zone }) > 0:
		return apiext.CauseAntiAffinity
	}
	return ""
}

func (w *twin) arrive() string {
	w.made++
	name := fmt.Sprint("p", w.made)
	p := &twinPod{cpu: w.random.IntN(3), app: w.pick("x", "y"), other: w.pick("x", "y"), rule: w.pick("port", "spread", "spread", "seek", "shun")}
	rule := map[string]podTrait{"port": onPort80, "spread": spreading(p.other), "seek": seeking(p.other), "shun": shunning(zoneTerms(p.other))}[p.rule]
	w.create(w.t, podWith(name, inApp(p.app), needing("cpu", fmt.Sprint(p.cpu)), rule))
	w.known[name] = p
	return name
}

func (w *twin) anyPod() string {
	if len(w.known) < 10 {
		return w.arrive()
	}
	return w.pick(slices.Sorted(maps.Keys(w.known))...)
}

// upset changes the cluster behind the check's back.
func (w *twin) upset() {
	ctx, name, node := w.t.Context(), w.anyPod(), w.anyNode()
	switch p := w.known[name]; w.pick("delete", "delete", "finish", "relabel", "bind", "move", "remove") {
	case "delete":
		check(w.t, w.pods.Delete(ctx, name, metav1.DeleteOptions{}))
		delete(w.known, name)
	case "finish":
		w.mergePod(w.t, name, `{"status":{"phase":"Failed"}}`, "status")
		delete(w.known, name)
	case "relabel":
		p.app = w.pick("x", "y")
		w.mergePod(w.t, name, `{"metadata":{"labels":{"app":"`+p.app+`"}}}`)
	case "bind":
		if p.node == "" {
			check(w.t, w.bind(ctx, name, node))
			p.node = node
		}
	case "move":
		zone := w.pick("a", "b", "c")
		if w.zones[node] == "" {
			w.add(w.t, zonedNode(node, zone))
		} else {
			_, err := w.core.Nodes().Patch(ctx, node, types.MergePatchType, []byte(`{"metadata":{"labels":{"zone":"`+zone+`"}}}`), metav1.PatchOptions{})
			check(w.t, err)
		}
		w.zones[node] = zone
	case "remove":
		if w.zones[node] != "" && len(w.zones) > 2 {
			check(w.t, w.core.Nodes().Delete(ctx, node, metav1.DeleteOptions{}))
			delete(w.zones, node)
		}
	}
	// A controller removes the pods of a node that was deleted.
	check(w.t, w.Settle(ctx))
	maps.DeleteFunc(w.known, func(name string, p *twinPod) bool {
		if p.node == "" || w.zones[p.node] != "" {
			return false
		}
		_, err := w.pods.Get(ctx, name, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}

func TestTheCheckAgreesWithANaiveTwin(t *testing.T) {
	seen := map[apiext.Cause]int{}
	for seed := range uint64(4) {
		w := &twin{
			cluster: contested(t), t: t, random: rand.New(rand.NewPCG(seed, 0)),
			zones: map[string]string{"a1": "a", "a2": "a", "b1": "b"}, known: map[string]*twinPod{},
		}
		for round := range 100 {
			w.upset()
			var bindings []string
			var want []apiext.Cause
			for range 4 {
				name, node := w.anyPod(), w.anyNode()
				cause := w.cause(w.known[name], node)
				if cause == "" {
					w.known[name].node = node
				}
				bindings, want = append(bindings, name+" "+node), append(want, cause)
				seen[cause]++
			}
			if got := w.submit(t, apiext.Check{Worker: w.pick("one", "two")}, bindings...); !slices.Equal(got, want) {
				t.Fatalf("seed %d, round %d, %q: got %q, want %q", seed, round, bindings, got, want)
			}
		}
	}
	if len(seen) != 8 {
		t.Errorf("the rounds had only the outcomes %v", seen)
	}
}
