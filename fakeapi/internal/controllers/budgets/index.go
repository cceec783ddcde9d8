package budgets

import (
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// budgetIndex files each budget under its namespace and one label that it
// requires, so that a pod is not tried against all of them. A budget with no
// matchLabels is under the empty key and value, which every pod has.
type budgetIndex map[string]map[labelKey]map[labelValue][]selectingBudget

type (
	labelKey   = string
	labelValue = string
)

type selectingBudget struct {
	*budget
	selector labels.Selector
}

func (x budgetIndex) add(b *budget) {
	var key, value string
	if selector := b.Spec.Selector; selector != nil && len(selector.MatchLabels) > 0 {
		key = slices.Min(slices.Collect(maps.Keys(selector.MatchLabels)))
		value = selector.MatchLabels[key]
	}
	if x[b.Namespace] == nil {
		x[b.Namespace] = map[labelKey]map[labelValue][]selectingBudget{}
	}
	byKey := x[b.Namespace]
	if byKey[key] == nil {
		byKey[key] = map[labelValue][]selectingBudget{}
	}
	byKey[key][value] = append(byKey[key][value], selectingBudget{b, stored.Selector(b.Spec.Selector)})
}

// selecting yields the budgets of a pod, which is in protobuf.
func (x budgetIndex) selecting(namespace string, pod []byte) iter.Seq[*budget] {
	return func(yield func(*budget) bool) {
		podLabels := registry.StoredLabels(pod)
		for key, byValue := range x[namespace] {
			for _, candidate := range byValue[podLabels.Get(key)] {
				if candidate.selector.Matches(podLabels) && !yield(candidate.budget) {
					return
				}
			}
		}
	}
}
