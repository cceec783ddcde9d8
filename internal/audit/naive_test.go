package audit

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// workload is a kind of pod, in the terms of the naive scheduler. Rules pick pods by app.
type workload struct {
	app string
	// skews has the maxSkew for each key over which it spreads the app spreadOf.
	skews      map[string]int
	spreadOf   string
	minDomains int
	// seeks and shuns are apps, within a domain of key.
	seeks, shuns, key string
	port, disk        bool
	// ownVolume is one of at most attachLimit on a node, and lies in zone a. soleClaim is ReadWriteOncePod.
	ownVolume, soleClaim bool
}

const attachLimit = 3

type task struct {
	*workload
	name string
	// node is set by the decision, before the binding is committed.
	node string
}

// naive is a scheduler that recounts everything for each decision. It is correct unless it ignores a rule.
type naive struct {
	*history
	random  *rand.Rand
	ignores kind
	// joined says that there are other workers, so that bindings are checked.
	joined bool
	// now dates the pods that are created.
	now time.Duration
	// labels has the nodes that exist.
	labels map[string]map[string]string
	// Each task is in one of these. A deleted one stays assumed until its binding fails.
	waiting, assumed, bound []*task
}

func newNaive(seed uint64, nodes int) *naive {
	const zones = 3
	s := &naive{history: newHistory(), random: rand.New(rand.NewPCG(seed, 0)), labels: map[string]map[string]string{}}
	s.putVolume("sole")
	s.putClaim("sole", "sole", corev1.ReadWriteOncePod)
	for i := range nodes {
		s.setNode(fmt.Sprint("n", i), string(rune('a'+i%zones)))
	}
	return s
}

func (s *naive) setNode(name, zone string) {
	write := either(s.labels[name] == nil, s.addNode, s.editNode)
	s.labels[name] = map[string]string{"zone": zone, "host": name}
	write(name, holds("pods", "10000"), func(n *corev1.Node) { n.Labels = s.labels[name] }, withZoneLabel)
	s.limitVolumes(name, attachLimit)
}

func (s *naive) dropNode(name string) {
	if s.labels[name] != nil {
		s.deleteNode(name)
		delete(s.labels, name)
	}
}

func (s *naive) create(w *workload, node string) {
	t := &task{w, fmt.Sprint("p", len(s.pods)), node}
	edits := []podEdit{app(w.app), createdAt(int64(s.now / time.Second))}
	when := func(wanted bool, edit podEdit) {
		if wanted {
			edits = append(edits, edit)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(w.skews)) {
		edits = append(edits, spreads(w.spreadOf, key, w.skews[key], func(c *corev1.TopologySpreadConstraint) { c.MinDomains = new(int32(max(1, w.minDomains))) }))
	}
	when(w.seeks != "", seeks(termOf(w.seeks, w.key)))
	when(w.shuns != "", shuns(termOf(w.shuns, w.key)))
	when(w.port, listens("", "", 80))
	when(w.disk, gceDisk(false))
	when(w.soleClaim, uses("sole"))
	when(w.ownVolume, uses(t.name))
	if w.ownVolume {
		s.provide(t.name, reachableFrom("a"), zoned(corev1.LabelTopologyZone, "a"))
	}
	if node == "" {
		s.offer(t.name, edits...)
		s.waiting = append(s.waiting, t)
	} else {
		s.place(t.name, node, edits...)
		s.bound = append(s.bound, t)
	}
}

// take removes a random task, or returns nil.
func (s *naive) take(tasks *[]*task) *task {
	if len(*tasks) == 0 {
		return nil
	}
	i := s.random.IntN(len(*tasks))
	t := (*tasks)[i]
	*tasks = slices.Delete(*tasks, i, i+1)
	return t
}

func (s *naive) decide() {
	t := s.take(&s.waiting)
	if t == nil {
		return
	}
	seen := slices.DeleteFunc(slices.Concat(s.assumed, s.bound), func(other *task) bool { return s.labels[other.node] == nil })
	nodes := slices.Sorted(maps.Keys(s.labels))
	counts := s.spreadCounts(t, seen)
	for _, i := range s.random.Perm(len(nodes)) {
		if s.spreadsWell(t, nodes[i], counts) && s.fits(t, nodes[i], seen) {
			t.node, s.assumed = nodes[i], append(s.assumed, t)
			return
		}
	}
	s.waiting = append(s.waiting, t)
}

// spreadCounts are by key and domain.
func (s *naive) spreadCounts(t *task, seen []*task) map[string]map[string]int {
	perNode := map[string]int{}
	for _, other := range seen {
		if other.app == t.spreadOf {
			perNode[other.node]++
		}
	}
	counts := map[string]map[string]int{}
	for key := range t.skews {
		counts[key] = map[string]int{}
		for node, labels := range s.labels {
			counts[key][labels[key]] += perNode[node]
		}
	}
	return counts
}

func (s *naive) spreadsWell(t *task, node string, counts map[string]map[string]int) bool {
	for key, maxSkew := range t.skews {
		least := either(len(counts[key]) < t.minDomains, 0, math.MaxInt)
		for _, count := range counts[key] {
			least = min(least, count)
		}
		if counts[key][s.labels[node][key]]+either(t.app == t.spreadOf, 1, 0)-least > maxSkew {
			return s.ignores == brokenSpread
		}
	}
	return true
}

func (s *naive) fits(t *task, node string, seen []*task) bool {
	count := func(wanted bool, test func(*task) bool) (n int) {
		for _, other := range either(wanted, seen, nil) {
			n += either(test(other), 1, 0)
		}
		return n
	}
	near := func(other *task, key string) bool { return s.labels[other.node][key] == s.labels[node][key] }
	alone := t.seeks != "" && count(true, func(o *task) bool { return o.app == t.seeks && near(o, t.key) }) == 0
	broken := map[kind]bool{
		portConflict:      count(t.port, func(o *task) bool { return o.port && o.node == node }) > 0,
		diskConflict:      count(t.disk, func(o *task) bool { return o.disk && o.node == node }) > 0,
		claimInUse:        count(t.soleClaim, func(o *task) bool { return o.soleClaim }) > 0,
		overAttachLimit:   count(t.ownVolume || t.soleClaim, func(o *task) bool { return (o.ownVolume || o.soleClaim) && o.node == node }) >= attachLimit,
		unreachableVolume: t.ownVolume && s.labels[node]["zone"] != "a",
		brokenPodAffinity: alone && (t.app != t.seeks || count(true, func(o *task) bool { return o.app == t.seeks }) > 0),
		brokenAntiAffinity: count(true, func(o *task) bool {
			return o.app == t.shuns && near(o, t.key) || t.app == o.shuns && near(o, o.key)
		}) > 0,
	}
	delete(broken, s.ignores)
	return !slices.Contains(slices.Collect(maps.Values(broken)), true)
}

// settle ends a random binding, in failure if asked to or if the pod is gone.
func (s *naive) settle(fail bool) {
	switch t := s.take(&s.assumed); {
	case t == nil || s.stored[s.keyOf(t.name)] == nil:
	case fail:
		s.waiting = append(s.waiting, t)
	case s.joined:
		s.submit(t, t.node)
	default:
		s.bind(t.name, t.node)
		s.bound = append(s.bound, t)
	}
}
