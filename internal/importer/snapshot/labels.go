package snapshot

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
)

// stamps are the labels by which controllers number their pods and revisions.
var stamps = []string{
	appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey, "pod-template-generation",
	batchv1.JobNameLabel, batchv1.ControllerUidLabel, batchv1.JobCompletionIndexAnnotation, "job-name", "controller-uid",
}

// A label with up to this many values among like pods may name roles, which a new pod could select.
// Pods without a common owner may be of as many applications.
const (
	mostRoles        = 4
	mostApplications = 50
)

type label struct{ key, value string }

// readLabels is what the cluster's selectors can tell apart.
type readLabels struct {
	named   map[label]bool
	present map[string]bool
}

func (r readLabels) has(key, value string) bool { return r.present[key] || r.named[label{key, value}] }

func (r readLabels) add(selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	for key, value := range selector.MatchLabels {
		r.named[label{key, value}] = true
	}
	for _, requirement := range selector.MatchExpressions {
		if len(requirement.Values) == 0 {
			r.present[requirement.Key] = true
		}
		for _, value := range requirement.Values {
			r.named[label{requirement.Key, value}] = true
		}
	}
}

func (c *cluster) readByAffinity() readLabels {
	read := readLabels{map[label]bool{}, map[string]bool{}}
	for _, p := range slices.Concat(c.pods, c.pending) {
		for _, term := range podTerms(&p.Spec) {
			read.add(term.LabelSelector)
		}
	}
	return read
}

// unlabelTerminating hides terminating pods from spread constraints and budgets, which pass over them. Affinity does not.
func (c *cluster) unlabelTerminating() {
	read := c.readByAffinity()
	for _, p := range c.pods {
		if p.terminating {
			maps.DeleteFunc(p.Labels, func(key, value string) bool { return !read.has(key, value) })
		}
	}
}

func (c *cluster) readLabels() readLabels {
	read := c.readByAffinity()
	for _, object := range c.objects {
		read.add(podSelectorOf(object))
	}
	for _, p := range slices.Concat(c.pods, c.pending) {
		for _, spread := range p.Spec.TopologySpreadConstraints {
			read.add(spread.LabelSelector)
		}
	}
	return read
}

func podSelectorOf(object apikinds.Object) *metav1.LabelSelector {
	switch o := object.(type) {
	case *corev1.Service:
		return &metav1.LabelSelector{MatchLabels: o.Spec.Selector}
	case *corev1.ReplicationController:
		return &metav1.LabelSelector{MatchLabels: o.Spec.Selector}
	case *appsv1.ReplicaSet:
		return o.Spec.Selector
	case *appsv1.StatefulSet:
		return o.Spec.Selector
	case *policyv1.PodDisruptionBudget:
		return o.Spec.Selector
	}
	return nil
}

// collapseLabels drops the labels that only number pods, unless a selector reads them, and returns their keys.
func (c *cluster) collapseLabels() []string {
	read, dropped := c.readLabels(), map[string]bool{}
	alike := map[string][]*pod{}
	for _, p := range c.pods {
		unlabelled := *p.Pod
		unlabelled.Labels = nil
		identity := identityOf(&unlabelled)
		alike[identity] = append(alike[identity], p)
	}
	for _, pods := range alike {
		numbering := numberingKeys(pods)
		for _, p := range pods {
			maps.DeleteFunc(p.Labels, func(key, value string) bool {
				drop := (numbering[key] || slices.Contains(stamps, key)) && !read.has(key, value)
				if drop {
					dropped[key] = true
				}
				return drop
			})
			if len(p.Labels) == 0 {
				p.Labels = nil
			}
		}
	}
	return slices.Sorted(maps.Keys(dropped))
}

// numberingKeys finds the labels that have a value for about each of these like pods.
func numberingKeys(pods []*pod) map[string]bool {
	most := mostApplications
	if isReplicator(pods[0].owner()) {
		most = mostRoles
	}
	seen, values, bearers := map[label]bool{}, map[string]int{}, map[string]int{}
	for _, p := range pods {
		for key, value := range p.Labels {
			if bearers[key]++; !seen[label{key, value}] {
				seen[label{key, value}] = true
				values[key]++
			}
		}
	}
	numbering := map[string]bool{}
	for key, n := range values {
		numbering[key] = n > most && 2*n > bearers[key]
	}
	return numbering
}

// identityOf is the same for objects with the same content.
func identityOf(object apikinds.Object) string {
	data, _ := object.Marshal() // Generated marshalling has no way to fail for these types.
	return string(data)
}
