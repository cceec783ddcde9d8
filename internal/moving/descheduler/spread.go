package descheduler

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/profile"
)

// rule is one of a workload's constraints.
type rule struct {
	workload string
	index    int
	key      string
}

func (r rule) compare(other rule) int {
	return cmp.Or(cmp.Compare(r.workload, other.workload), r.index-other.index, cmp.Compare(r.key, other.key))
}

// spreadID tells a rule's variants apart, each of which selects its own pods.
type spreadID struct {
	rule
	selector string
}

// spread is a constraint, and the pods that it counts in each domain, as a scheduler counts them.
type spread struct {
	spreadID
	*corev1.TopologySpreadConstraint
	namespace string
	selects   labels.Selector
	// domainOf has the nodes that count.
	domainOf map[string]string
	counts   map[string]int
}

// spreadsOf finds the constraints of a snapshot's pods, in the order of their workloads.
func spreadsOf(snapshot moving.Snapshot, workloadOf func(*corev1.Pod) string) (spreads []*spread) {
	// Variants share their domains, but a Deployment need not with a workload of its name.
	type origin struct {
		rule
		deployment string
	}
	seen, domains := map[spreadID]bool{}, map[origin]map[string]string{}
	index := labelIndex{pods: snapshot.Pods, byKey: map[string]map[string][]*corev1.Pod{}}
	for _, pod := range snapshot.Pods {
		for i := range pod.Spec.TopologySpreadConstraints {
			constraint := &pod.Spec.TopologySpreadConstraints[i]
			selector := selectorOf(constraint, pod)
			encoded, _ := selector.Marshal() // Generated marshalling is deterministic, and cannot fail for this type.
			id := spreadID{rule{workloadOf(pod), i, constraint.TopologyKey}, pod.Namespace + "/" + string(encoded)}
			if seen[id] {
				continue
			}
			seen[id] = true
			// A scheduler counts no pods under an empty selector.
			selects, err := metav1.LabelSelectorAsSelector(selector)
			if err != nil || selects.Empty() {
				continue
			}
			from := origin{id.rule, pod.Labels[profile.DeploymentLabel]}
			if domains[from] == nil {
				domains[from] = domainsOf(constraint, pod, snapshot.Nodes)
			}
			s := &spread{id, constraint, pod.Namespace, selects, domains[from], map[string]int{}}
			s.count(index.candidates(selector))
			spreads = append(spreads, s)
		}
	}
	slices.SortStableFunc(spreads, func(a, b *spread) int { return a.compare(b.rule) })
	return spreads
}

// selectorOf applies matchLabelKeys.
func selectorOf(constraint *corev1.TopologySpreadConstraint, pod *corev1.Pod) *metav1.LabelSelector {
	selector := cmp.Or(constraint.LabelSelector, &metav1.LabelSelector{})
	for _, key := range constraint.MatchLabelKeys {
		if value, has := pod.Labels[key]; has && constraint.LabelSelector != nil {
			own := metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}}
			selector = &metav1.LabelSelector{MatchLabels: selector.MatchLabels, MatchExpressions: append(slices.Clip(selector.MatchExpressions), own)}
		}
	}
	return selector
}

// domainsOf applies the node policies. A node also needs the keys of all the pod's constraints of the same hardness.
func domainsOf(constraint *corev1.TopologySpreadConstraint, pod *corev1.Pod, nodes []*corev1.Node) map[string]string {
	honoursAffinity := constraint.NodeAffinityPolicy == nil || *constraint.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
	honoursTaints := constraint.NodeTaintsPolicy != nil && *constraint.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	affinity, domains := nodeaffinity.GetRequiredNodeAffinity(pod), map[string]string{}
	for _, node := range nodes {
		lacksKey := slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(other corev1.TopologySpreadConstraint) bool {
			_, has := node.Labels[other.TopologyKey]
			return !has && other.WhenUnsatisfiable == constraint.WhenUnsatisfiable
		})
		matches, _ := affinity.Match(node) // A term that does not parse matches nothing, as in the scheduler.
		_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations, repels, false)
		if !lacksKey && (matches || !honoursAffinity) && (!repelled || !honoursTaints) {
			domains[node.Name] = node.Labels[constraint.TopologyKey]
		}
	}
	return domains
}

func (s *spread) count(pods []*corev1.Pod) {
	for _, domain := range s.domainOf {
		s.counts[domain] = 0
	}
	for _, pod := range pods {
		if pod.DeletionTimestamp == nil && s.covers(pod) {
			s.add(pod.Spec.NodeName, +1)
		}
	}
}

func (s *spread) covers(pod *corev1.Pod) bool {
	return pod.Namespace == s.namespace && s.selects.Matches(labels.Set(pod.Labels))
}

func (s *spread) add(node string, change int) {
	if domain, counts := s.domainOf[node]; counts {
		s.counts[domain] += change
	}
}

// extremes are the pods of the emptiest and the fullest domain. With fewer domains than minDomains, the least is 0.
func (s *spread) extremes() (least, most int) {
	least = math.MaxInt
	for _, count := range s.counts {
		least, most = min(least, count), max(most, count)
	}
	if len(s.counts) == 0 || s.MinDomains != nil && len(s.counts) < int(*s.MinDomains) {
		least = 0
	}
	return least, most
}

func (s *spread) skew() int {
	least, most := s.extremes()
	return most - least
}

func (s *spread) isBroken() bool { return s.skew() > int(s.MaxSkew) }

// labelIndex saves each of many selectors from a pass over all pods.
type labelIndex struct {
	pods  []*corev1.Pod
	byKey map[string]map[string][]*corev1.Pod
}

// candidates includes all the pods that the selector matches.
func (x *labelIndex) candidates(selector *metav1.LabelSelector) []*corev1.Pod {
	fewest := x.pods
	narrow := func(key, value string) {
		if x.byKey[key] == nil {
			x.byKey[key] = map[string][]*corev1.Pod{}
			for _, pod := range x.pods {
				if has, ok := pod.Labels[key]; ok {
					x.byKey[key][has] = append(x.byKey[key][has], pod)
				}
			}
		}
		if pods := x.byKey[key][value]; len(pods) < len(fewest) {
			fewest = pods
		}
	}
	for key, value := range selector.MatchLabels {
		narrow(key, value)
	}
	for _, r := range selector.MatchExpressions {
		if r.Operator == metav1.LabelSelectorOpIn && len(r.Values) == 1 {
			narrow(r.Key, r.Values[0])
		}
	}
	return fewest
}
