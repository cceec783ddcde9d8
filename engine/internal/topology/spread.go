package topology

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var (
	tooSkewed  = engine.Unschedulable("node(s) didn't match pod topology spread constraints")
	missingKey = engine.Unresolvable("node(s) didn't match pod topology spread constraints (missing required label)")
)

// spread applies spec.topologySpreadConstraints or, for a pod with none, the default constraints.
type spread struct {
	ledger         *ledger
	siblings       *siblings
	defaults       []corev1.TopologySpreadConstraint
	systemDefaults bool

	hard, soft []constraint
	hardFor    preparation
	drift      map[place]int32
	scratch    scoreScratch
}

// preparation says what a plugin's counters were looked up for. Preemption
// runs PreFilter for one pod over and over, and need not look them up again.
type preparation struct {
	pod                 *cluster.Pod
	evictions, revision uint64
}

// constraint is a topology spread constraint as it applies to one pod.
type constraint struct {
	selector   *metav1.LabelSelector
	nodes      layoutSpec
	maxSkew    int32
	minDomains int

	counter *counter
	self    int32 // what the pod would add to its domain
}

// NewSpread returns the constructor of PodTopologySpread.
func NewSpread(args configv1.PodTopologySpreadArgs) func(*cluster.Cluster) engine.Plugin {
	return func(c *cluster.Cluster) engine.Plugin {
		p := &spread{ledger: newLedger(c, false), siblings: newSiblings(c), defaults: args.DefaultConstraints, drift: map[place]int32{}}
		c.Observe(p)
		if args.DefaultingType != configv1.ListDefaulting {
			p.defaults, p.systemDefaults = systemDefaults, true
		}
		return p
	}
}

func (*spread) Name() string { return "PodTopologySpread" }

func (p *spread) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	clear(p.drift)
	return nil, p.Refresh(pod)
}

func (p *spread) Refresh(pod *cluster.Pod) *engine.Status {
	if p.hardFor != p.preparation(pod) {
		p.hardFor, p.hard = preparation{}, p.constraints(p.hard[:0], pod, corev1.DoNotSchedule)
		if status := p.attachCounters(p.hard, pod); status != nil {
			return status
		}
		p.hardFor = p.preparation(pod)
	}
	return skipUnless(len(p.hard) > 0)
}

func (p *spread) preparation(pod *cluster.Pod) preparation {
	return preparation{pod, p.ledger.evictions, p.siblings.revision()}
}

func (p *spread) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i := range p.hard {
		c := &p.hard[i]
		values, most := c.counter.layout.label.Values, c.mostAllowed()
		drifted := len(p.drift) > 0
		for j, node := range batch.Nodes {
			switch value := values[node]; {
			case value == cluster.NoValue:
				batch.Reject(j, missingKey)
			case drifted && p.drift[place{i, node}] != 0:
				if !c.allowsWith(p.drift[place{i, node}], value) {
					batch.Reject(j, tooSkewed)
				}
			case int64(c.counter.at(value)) > most:
				batch.Reject(j, tooSkewed)
			}
		}
	}
}

// mostAllowed returns how many pods a domain may hold and still take this one.
func (c *constraint) mostAllowed() int64 {
	most := int64(c.maxSkew - c.self)
	if domains := c.counter.layout.domains(); domains >= c.minDomains {
		most += int64(c.counter.lowest(domains))
	}
	return most
}

// constraints appends the pod's constraints of one kind, as yet without counters.
func (p *spread) constraints(list []constraint, pod *cluster.Pod, kind corev1.UnsatisfiableConstraintAction) []constraint {
	sources := pod.Object.Spec.TopologySpreadConstraints
	defaulted := len(sources) == 0
	if defaulted {
		sources = p.defaults
	}
	var keys []string
	var siblings *metav1.LabelSelector
	for i := range sources {
		source := &sources[i]
		if source.WhenUnsatisfiable != kind {
			continue
		}
		if defaulted && siblings == nil {
			if siblings = p.siblings.selector(pod); siblings == nil {
				return list
			}
		}
		c := constraint{selector: siblings, nodes: nodesFor(source, &pod.Object.Spec), maxSkew: source.MaxSkew, minDomains: 1}
		if !defaulted {
			c.selector = narrowed(source.LabelSelector, source.MatchLabelKeys, pod.Labels)
		}
		if source.MinDomains != nil {
			c.minDomains = int(*source.MinDomains)
		}
		list, keys = append(list, c), append(keys, source.TopologyKey)
	}

	for i := range list {
		nodes := &list[i].nodes
		switch {
		case kind == corev1.ScheduleAnyway && nodes.topologyKey == corev1.LabelHostname:
			*nodes = layoutSpec{topologyKey: corev1.LabelHostname, grouping: byNode}
		case defaulted && p.systemDefaults:
			nodes.grouping = byValueOrBlank
		default:
			nodes.requiredKeys = keys
		}
	}
	return list
}

// nodesFor applies a constraint's node policies.
func nodesFor(source *corev1.TopologySpreadConstraint, pod *corev1.PodSpec) layoutSpec {
	nodes := layoutSpec{topologyKey: source.TopologyKey}
	if policy := source.NodeAffinityPolicy; policy == nil || *policy == corev1.NodeInclusionPolicyHonor {
		nodes.nodeLabels = pod.NodeSelector
		if pod.Affinity != nil && pod.Affinity.NodeAffinity != nil {
			nodes.nodeSelector = pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
	}
	if policy := source.NodeTaintsPolicy; policy != nil && *policy == corev1.NodeInclusionPolicyHonor {
		nodes.honourTaints, nodes.tolerations = true, pod.Tolerations
	}
	return nodes
}

// narrowed applies matchLabelKeys.
func narrowed(selector *metav1.LabelSelector, keys []string, labels map[string]string) *metav1.LabelSelector {
	if selector == nil || len(keys) == 0 {
		return selector
	}
	narrow := &metav1.LabelSelector{MatchLabels: selector.MatchLabels, MatchExpressions: slices.Clone(selector.MatchExpressions)}
	for _, name := range keys {
		if value, ok := labels[name]; ok {
			narrow.MatchExpressions = append(narrow.MatchExpressions, equals(name, value))
		}
	}
	return narrow
}

func (p *spread) attachCounters(constraints []constraint, pod *cluster.Pod) *engine.Status {
	p.ledger.trim()
	for i := range constraints {
		c := &constraints[i]
		if labelsMatch(c.selector, pod.Labels) {
			c.self = 1
		}
		var err error
		if c.counter, err = p.ledger.counter(selection{c.counted(pod)}, &c.nodes); err != nil {
			return engine.Error(fmt.Errorf("topology spread constraint on %s: %w", c.nodes.topologyKey, err))
		}
	}
	return nil
}

// counted selects the pods that the constraint counts. Unlike elsewhere, an empty selector selects none.
func (c *constraint) counted(pod *cluster.Pod) podSelector {
	if isEmpty(c.selector) {
		return podSelector{}
	}
	return podSelector{labels: c.selector, namespaces: []string{pod.Namespace}}
}

func skipUnless(needed bool) *engine.Status {
	if needed {
		return nil
	}
	return engine.Skip()
}
