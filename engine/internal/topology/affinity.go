package topology

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var (
	noCompanion = engine.Unresolvable("node(s) didn't match pod affinity rules")
	hasRival    = engine.Unschedulable("node(s) didn't match pod anti-affinity rules")
	banned      = engine.Unschedulable("node(s) didn't satisfy existing pods anti-affinity rules")
)

// affinity applies pod affinity and anti-affinity: the pod's own, and that of the pods placed.
type affinity struct {
	ledger *ledger
	held   *heldTerms
	// ownPreferencesOnly leaves a pod unscored unless it has preferred terms itself.
	ownPreferencesOnly bool

	preparedFor        preparation
	companions, rivals []*counter // one for each required term
	first              bool       // the pod would be its own first companion
	bans               []*heldTerm

	preferences []*heldTerm
	credits     []credit
}

// NewAffinity returns the constructor of InterPodAffinity.
func NewAffinity(args configv1.InterPodAffinityArgs) func(*cluster.Cluster) engine.Plugin {
	hardWeight := int64(1)
	if args.HardPodAffinityWeight != nil {
		hardWeight = int64(*args.HardPodAffinityWeight)
	}
	return func(c *cluster.Cluster) engine.Plugin {
		return &affinity{
			ledger:             newLedger(c, true),
			held:               newHeldTerms(c, hardWeight),
			ownPreferencesOnly: args.IgnorePreferredTermsOfExistingPods,
		}
	}
}

func (*affinity) Name() string { return "InterPodAffinity" }

func (p *affinity) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	if p.preparedFor != (preparation{pod: pod, evictions: p.ledger.evictions}) {
		p.preparedFor = preparation{}
		if err := p.attachCounters(pod); err != nil {
			return nil, engine.Unresolvable("parsing pod: " + err.Error())
		}
		p.preparedFor = preparation{pod: pod, evictions: p.ledger.evictions}
	}
	p.first = len(p.companions) > 0 &&
		!slices.ContainsFunc(p.companions, func(c *counter) bool { return c.occupied > 0 }) &&
		p.companions[0].selection.holds(pod.Shape, p.ledger.namespaces)
	p.bans = p.held.selecting(p.bans[:0], &p.held.bans, pod)
	return nil, skipUnless(len(p.companions)+len(p.rivals)+len(p.bans) > 0)
}

func (p *affinity) attachCounters(pod *cluster.Pod) error {
	p.ledger.trim()
	p.companions, p.rivals = p.companions[:0], p.rivals[:0]
	companions := companionsOf(pod.Shape)
	for _, term := range requiredAffinity(pod.Shape) {
		c, err := p.ledger.counter(companions, &layoutSpec{topologyKey: term.TopologyKey})
		if err != nil {
			return fmt.Errorf("required pod affinity: %w", err)
		}
		p.companions = append(p.companions, c)
	}
	for _, term := range requiredAntiAffinity(pod.Shape) {
		c, err := p.termCounter(&term, pod)
		if err != nil {
			return fmt.Errorf("required pod anti-affinity: %w", err)
		}
		p.rivals = append(p.rivals, c)
	}
	return nil
}

func (p *affinity) termCounter(term *corev1.PodAffinityTerm, pod *cluster.Pod) (*counter, error) {
	return p.ledger.counter(selection{termSelector(term, pod.Namespace)}, &layoutSpec{topologyKey: term.TopologyKey})
}

func (p *affinity) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for _, c := range p.companions {
		values := c.layout.label.Values
		for i, node := range batch.Nodes {
			if value := values[node]; value == cluster.NoValue || !p.first && c.at(value) == 0 {
				batch.Reject(i, noCompanion)
			}
		}
	}
	for _, c := range p.rivals {
		rejectOccupied(batch, c.layout.label, &c.tally, hasRival)
	}
	for _, term := range p.bans {
		rejectOccupied(batch, term.label, &term.tally, banned)
	}
}

// rejectOccupied lets nodes without the label pass, since nothing is counted under NoValue.
func rejectOccupied(batch *engine.Batch, label *cluster.Label, pods *tally, status *engine.Status) {
	values := label.Values
	for i, node := range batch.Nodes {
		if pods.at(values[node]) > 0 {
			batch.Reject(i, status)
		}
	}
}
