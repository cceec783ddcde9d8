package audit

import (
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const namespace = "default"

// history writes evidence the way fakeapi and the coordinator would.
type history struct {
	changes []journal.Change
	head    uint64
	stored  map[keyspace.ObjectKey][]byte
	// offered maps a pod's name to the node that it was seen on.
	offered map[string]string
	placed  map[string]bool
	pods    map[string]*corev1.Pod
	nodes   map[string]*corev1.Node
	// unchecked is by scheduler name.
	unchecked map[string]Unchecked
}

func newHistory() *history {
	return &history{
		head:    journal.FirstVersion - 1,
		stored:  map[keyspace.ObjectKey][]byte{},
		offered: map[string]string{},
		placed:  map[string]bool{},
		pods:    map[string]*corev1.Pod{},
		nodes:   map[string]*corev1.Node{},
	}
}

func podKey(name string) keyspace.ObjectKey  { return keyspace.Key("pods", namespace, name) }
func nodeKey(name string) keyspace.ObjectKey { return keyspace.Key("nodes", "", name) }

func (h *history) write(op journal.Op, key keyspace.ObjectKey, object interface{ Marshal() ([]byte, error) }) {
	data, err := object.Marshal()
	if err != nil {
		panic(err)
	}
	h.head++
	h.changes = append(h.changes, journal.Change{Version: h.head, Op: op, Key: key, Object: data})
	h.stored[key] = data
	if op == journal.Deleted {
		delete(h.stored, key)
	}
}

func (h *history) addNode(name string, edits ...func(*corev1.Node)) {
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": "a"}}}
	n.Status.Allocatable = resources("cpu", "4", "memory", "32Gi", "pods", "110")
	for _, edit := range edits {
		edit(n)
	}
	h.nodes[name] = n
	h.write(journal.Created, nodeKey(name), n)
}

func (h *history) editNode(name string, edits ...func(*corev1.Node)) {
	for _, edit := range edits {
		edit(h.nodes[name])
	}
	h.write(journal.Updated, nodeKey(name), h.nodes[name])
}

func (h *history) deleteNode(name string) { h.write(journal.Deleted, nodeKey(name), h.nodes[name]) }

func (h *history) createPod(name string, edits ...func(*corev1.Pod)) {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	p.Spec.Containers = []corev1.Container{{Name: "app", Image: "pause"}}
	for _, edit := range edits {
		edit(p)
	}
	h.pods[name] = p
	h.write(journal.Created, h.keyOf(name), p)
}

func (h *history) keyOf(pod string) keyspace.ObjectKey {
	return keyspace.Key("pods", h.pods[pod].Namespace, pod)
}

// put creates or updates a supporting object.
func (h *history) put(object apikinds.Object) {
	kind := apikinds.Supporting[slices.IndexFunc(apikinds.Supporting, func(k apikinds.Kind) bool { return k.Holds(object) })]
	key := keyspace.Key(kind.Plural, object.GetNamespace(), object.GetName())
	h.write(either(h.stored[key] == nil, journal.Created, journal.Updated), key, object)
}

func (h *history) offer(name string, edits ...func(*corev1.Pod)) {
	h.createPod(name, edits...)
	h.offered[name] = h.pods[name].Spec.NodeName
}

func (h *history) place(name, node string, edits ...func(*corev1.Pod)) {
	h.createPod(name, append(edits, on(node))...)
	h.placed[name] = true
}

func (h *history) editPod(name string, edit func(*corev1.Pod)) {
	edit(h.pods[name])
	h.write(journal.Updated, h.keyOf(name), h.pods[name])
}

func (h *history) bind(name, node string) {
	h.editPod(name, on(node))
	h.offered[name] = node
}

// schedule offers a pod and binds it at once.
func (h *history) schedule(name, node string, edits ...func(*corev1.Pod)) {
	h.offer(name, edits...)
	h.bind(name, node)
}

func (h *history) deletePod(name string) { h.write(journal.Deleted, h.keyOf(name), h.pods[name]) }

func (h *history) evidence() Evidence {
	var stored []journal.Change
	for _, key := range slices.Sorted(maps.Keys(h.stored)) {
		stored = append(stored, journal.Change{Key: key, Object: h.stored[key]})
	}
	var offers []Offer
	for _, name := range slices.Sorted(maps.Keys(h.offered)) {
		offers = append(offers, Offer{Namespace: namespace, Name: name, SeenOn: h.offered[name]})
	}
	return Evidence{
		History:   readable(h.changes),
		Stored:    readable(stored),
		Head:      h.head,
		Offered:   slices.Values(offers),
		Placed:    func(in, name string) bool { return h.placed[name] && in == h.pods[name].Namespace },
		Unchecked: func(scheduler string) Unchecked { return h.unchecked[scheduler] },
	}
}

func readable(changes []journal.Change) iter.Seq2[journal.Change, error] {
	return func(yield func(journal.Change, error) bool) {
		for _, change := range changes {
			if !yield(change, nil) {
				return
			}
		}
	}
}

// resources takes names and quantities in turn.
func resources(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for pair := range slices.Chunk(pairs, 2) {
		list[corev1.ResourceName(pair[0])] = resource.MustParse(pair[1])
	}
	return list
}

func on(node string) func(*corev1.Pod) { return func(p *corev1.Pod) { p.Spec.NodeName = node } }

func asks(pairs ...string) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.Spec.Containers[0].Resources.Requests = resources(pairs...) }
}

func inPhase(phase corev1.PodPhase) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.Status.Phase = phase }
}

func tolerates(key string) func(*corev1.Pod) {
	return func(p *corev1.Pod) {
		p.Spec.Tolerations = append(p.Spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists})
	}
}

func selects(key, value string) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{key: value} }
}

func requires(terms ...corev1.NodeSelectorTerm) func(*corev1.Pod) {
	return func(p *corev1.Pod) {
		p.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
		}}
	}
}

func zoneTerm(zone string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}}}
}

func holds(pairs ...string) func(*corev1.Node) {
	return func(n *corev1.Node) { maps.Copy(n.Status.Allocatable, resources(pairs...)) }
}

func cordoned(closed bool) func(*corev1.Node) {
	return func(n *corev1.Node) { n.Spec.Unschedulable = closed }
}

func tainted(effect corev1.TaintEffect) func(*corev1.Node) {
	return func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "dedicated", Value: "db", Effect: effect}} }
}

func inZone(zone string) func(*corev1.Node) { return func(n *corev1.Node) { n.Labels["zone"] = zone } }
