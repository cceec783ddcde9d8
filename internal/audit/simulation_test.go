package audit

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
)

// simulation is a correct scheduler on a cluster that keeps changing. It has
// its own, naive idea of fitting, and commits its decisions late and in any order.
type simulation struct {
	*history
	t *rapid.T
	// machines are the nodes that exist.
	machines map[string]machine
	// jobs are the pods that have neither finished nor been deleted.
	jobs map[string]*job
}

type machine struct {
	cpu, pods         int
	zone              string
	cordoned, tainted bool
}

type job struct {
	cpu      int
	zone     string
	tolerant bool
	// node is set by the decision, before the binding is committed.
	node      string
	committed bool
}

var nodeNames = rapid.SampledFrom([]string{"n0", "n1"})

// simulate returns a legal history.
func simulate(t *rapid.T) *simulation {
	s := &simulation{history: newHistory(), t: t, machines: map[string]machine{}, jobs: map[string]*job{}}
	steps := rapid.SampledFrom([]func(){
		s.arrive, s.decide, s.commit, s.changeNode, s.arrive, s.decide, s.commit, s.changeNode,
		s.arrive, s.decide, s.placeDirectly, s.end, s.removeNode,
	})
	s.changeNode()
	for range rapid.IntRange(40, 150).Draw(t, "steps") {
		steps.Draw(t, "step")()
	}
	return s
}

func (s *simulation) changeNode() {
	name, rarely := nodeNames.Draw(s.t, "node"), rapid.SampledFrom([]bool{false, false, false, true})
	m := machine{
		cpu:      rapid.IntRange(2, 12).Draw(s.t, "cpu"),
		pods:     rapid.IntRange(2, 10).Draw(s.t, "pods"),
		zone:     rapid.SampledFrom([]string{"a", "b"}).Draw(s.t, "zone"),
		cordoned: rarely.Draw(s.t, "cordoned"),
		tainted:  rarely.Draw(s.t, "tainted"),
	}
	write := s.addNode
	if _, exists := s.machines[name]; exists {
		write = s.editNode
	}
	write(name, holds("cpu", fmt.Sprint(m.cpu), "pods", fmt.Sprint(m.pods)), inZone(m.zone), cordoned(m.cordoned),
		tainted(either(m.tainted, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule)))
	s.machines[name] = m
}

func (s *simulation) removeNode() {
	name := nodeNames.Draw(s.t, "node")
	if _, exists := s.machines[name]; exists {
		s.deleteNode(name)
		delete(s.machines, name)
	}
}

func (s *simulation) newJob() (name string, j *job, edits []func(*corev1.Pod)) {
	name, j = fmt.Sprint("p", len(s.pods)), &job{
		cpu:      rapid.IntRange(0, 3).Draw(s.t, "cpu"),
		zone:     rapid.SampledFrom([]string{"", "", "a", "b"}).Draw(s.t, "zone"),
		tolerant: rapid.Bool().Draw(s.t, "tolerant"),
	}
	edits = append(edits, asks("cpu", fmt.Sprint(j.cpu)), tolerates(either(j.tolerant, "dedicated", "other")))
	if j.zone != "" {
		edits = append(edits, either(rapid.Bool().Draw(s.t, "by affinity"), requires(zoneTerm(j.zone)), selects("zone", j.zone)))
	}
	s.jobs[name] = j
	return name, j, edits
}

func (s *simulation) arrive() {
	name, _, edits := s.newJob()
	s.offer(name, edits...)
}

func (s *simulation) placeDirectly() {
	name, j, edits := s.newJob()
	j.node, j.committed = nodeNames.Draw(s.t, "node"), true
	s.place(name, j.node, edits...)
}

func (s *simulation) decide() {
	s.withJob(func(j *job) bool { return j.node == "" }, func(_ string, j *job) {
		if node := nodeNames.Draw(s.t, "node"); s.fits(j, node) {
			j.node = node
		}
	})
}

func (s *simulation) fits(j *job, node string) bool {
	m, exists := s.machines[node]
	cpu, pods := s.load(node)
	return exists && !m.cordoned && (j.tolerant || !m.tainted) && (j.zone == "" || j.zone == m.zone) &&
		pods < m.pods && (j.cpu == 0 || cpu+j.cpu <= m.cpu)
}

func (s *simulation) load(node string) (cpu, pods int) {
	for _, j := range s.jobs {
		if j.node == node {
			cpu, pods = cpu+j.cpu, pods+1
		}
	}
	return cpu, pods
}

func (s *simulation) commit() {
	s.withJob(func(j *job) bool { return j.node != "" && !j.committed }, func(name string, j *job) {
		s.bind(name, j.node)
		j.committed = true
	})
}

func (s *simulation) end() {
	s.withJob(func(*job) bool { return true }, func(name string, j *job) {
		if j.committed && rapid.Bool().Draw(s.t, "succeeds") {
			s.editPod(name, inPhase(corev1.PodSucceeded))
		} else {
			s.deletePod(name)
		}
		delete(s.jobs, name)
	})
}

// withJob acts on one of the eligible jobs, if there is any.
func (s *simulation) withJob(eligible func(*job) bool, act func(name string, j *job)) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.jobs)), func(name string) bool { return !eligible(s.jobs[name]) })
	if len(names) > 0 {
		name := rapid.SampledFrom(names).Draw(s.t, "pod")
		act(name, s.jobs[name])
	}
}
