package audit

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	podLabelsField = protofield.In[corev1.Pod]("metadata.labels")
	// A map's entry is a message of two fields.
	entryKeyField, entryValueField = protofield.Path{1}, protofield.Path{2}
)

// identity is what selectors see of a pod. Pods that are alike share one.
type identity struct {
	namespace string
	// encoded has every set of labels that the pod has had. Most cells never need them decoded.
	encoded []string
	decoded []labels.Set
}

type identityCache struct {
	// known are by namespace and encoded labels.
	known   map[string]*identity
	scratch []byte
}

// after returns a pod's identity once the change is applied. The old one may be nil.
func (c *identityCache) after(old *identity, change journal.Change) *identity {
	_, namespace, _ := change.Key.Split()
	c.scratch = protowire.AppendString(c.scratch[:0], namespace)
	start := len(c.scratch)
	for label := range podLabelsField.Each(change.Object) {
		c.scratch = protowire.AppendBytes(c.scratch, label)
	}
	current := c.known[string(c.scratch)]
	if current == nil {
		key := string(c.scratch)
		current = &identity{namespace: namespace, encoded: []string{key[start:]}}
		c.known[key] = current
	}
	switch {
	case old == nil:
		return current
	case old == current || slices.Contains(old.encoded, current.encoded[0]):
		return old
	}
	return &identity{namespace: namespace, encoded: slices.Concat(old.encoded, current.encoded)}
}

func (id *identity) labelSets() []labels.Set {
	for _, encoded := range id.encoded[len(id.decoded):] {
		set := labels.Set{}
		for rest := []byte(encoded); len(rest) > 0; {
			label, size := protowire.ConsumeBytes(rest)
			set[string(entryKeyField.Bytes(label))] = string(entryValueField.Bytes(label))
			rest = rest[size:]
		}
		id.decoded = append(id.decoded, set)
	}
	return id.decoded
}

func (r *replay) applyToNamespace(change journal.Change) error {
	set, err := decodeState(change, func(object *corev1.Namespace) *labels.Set { return new(labels.Set(object.Labels)) })
	if set == nil {
		set = &labels.Set{}
	}
	_, _, name := change.Key.Split()
	r.namespaces[name] = append(r.namespaces[name], *set)
	return err
}

// certainty is how a selector matches labels that have changed over time. A pod
// accuses only if it surely matches, and excuses if it maybe does.
type certainty int

const (
	surelyNot certainty = iota
	maybe
	surely
)

func certaintyOf(selector labels.Selector, sets []labels.Set) certainty {
	matched := 0
	for _, set := range sets {
		if selector.Matches(set) {
			matched++
		}
	}
	switch {
	case selector.Empty() || matched > 0 && matched == len(sets):
		return surely
	case matched > 0 || len(sets) == 0:
		return maybe
	}
	return surelyNot
}

// podQuery picks pods by namespace and labels.
type podQuery struct {
	selector   labels.Selector
	namespaces []string
	// namespaceSelector adds to namespaces, unless it is nil.
	namespaceSelector labels.Selector
}

// queryOf takes the selector as stored: the API server has merged the term's label keys into it.
func queryOf(term *corev1.PodAffinityTerm, ownNamespace string) podQuery {
	q := podQuery{selector: parseSelector(term.LabelSelector), namespaces: term.Namespaces}
	if term.NamespaceSelector != nil {
		q.namespaceSelector = parseSelector(term.NamespaceSelector)
	} else if len(term.Namespaces) == 0 {
		q.namespaces = []string{ownNamespace}
	}
	return q
}

func parseSelector(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// matches says how certainly an identity matches all of the queries.
func (r *replay) matches(id *identity, queries ...podQuery) certainty {
	c := surely
	for _, q := range queries {
		if !slices.Contains(q.namespaces, id.namespace) {
			if q.namespaceSelector == nil {
				return surelyNot
			}
			c = min(c, certaintyOf(q.namespaceSelector, r.namespaces[id.namespace]))
		}
		c = min(c, certaintyOf(q.selector, id.labelSets()))
	}
	return c
}
