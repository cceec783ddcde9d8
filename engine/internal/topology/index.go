package topology

import (
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// trait is something that a pod has and a selector can insist on. Filing both
// under traits lets either find the other without a scan.
type trait struct {
	kind        traitKind
	name, value string
}

type traitKind uint8

const (
	anyPod traitKind = iota
	inNamespace
	hasKey
	hasLabel
)

func traitsOf(pod *cluster.Shape) iter.Seq[trait] {
	return func(yield func(trait) bool) {
		if !yield(trait{kind: anyPod}) || !yield(trait{kind: inNamespace, name: pod.Namespace}) {
			return
		}
		for name, value := range pod.Labels {
			if !yield(trait{kind: hasKey, name: name}) || !yield(trait{hasLabel, name, value}) {
				return
			}
		}
	}
}

// demands returns lists of traits, the most telling first. A selected pod has exactly one trait of each list.
func (s *podSelector) demands() (lists [][]trait) {
	if s.labels == nil {
		return [][]trait{nil}
	}
	for name, value := range s.labels.MatchLabels {
		lists = append(lists, []trait{{hasLabel, name, value}})
	}
	for _, r := range s.labels.MatchExpressions {
		var list []trait
		switch r.Operator {
		case metav1.LabelSelectorOpIn:
			for _, value := range distinct(r.Values) {
				list = append(list, trait{hasLabel, r.Key, value})
			}
		case metav1.LabelSelectorOpExists:
			list = []trait{{kind: hasKey, name: r.Key}}
		default:
			continue
		}
		lists = append(lists, list)
	}
	if s.namespaceSelector == nil {
		var list []trait
		for _, name := range distinct(s.namespaces) {
			list = append(list, trait{kind: inNamespace, name: name})
		}
		lists = append(lists, list)
	}
	return lists
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// postings files items under traits.
type postings[T comparable] map[trait]map[T]struct{}

func (p postings[T]) add(t trait, item T) {
	if p[t] == nil {
		p[t] = map[T]struct{}{}
	}
	p[t][item] = struct{}{}
}

func (p postings[T]) remove(t trait, item T) {
	if delete(p[t], item); len(p[t]) == 0 {
		delete(p, t)
	}
}

// rarest returns the demand of the selection under which the fewest items are filed.
func (p postings[T]) rarest(s selection) []trait {
	best, fewest := []trait{{kind: anyPod}}, -1
	for i := range s {
		for _, list := range s[i].demands() {
			filed := 0
			for _, t := range list {
				filed += len(p[t])
			}
			if fewest < 0 || filed < fewest {
				best, fewest = list, filed
			}
		}
	}
	return best
}

// selectorIndex finds, among items that select pods, the few that may select a given one.
type selectorIndex[T comparable] struct {
	postings postings[T]
	filed    map[T][]trait
}

func newSelectorIndex[T comparable]() selectorIndex[T] {
	return selectorIndex[T]{postings[T]{}, map[T][]trait{}}
}

// add files an item under its least crowded demand, so a label that all workloads share draws few of them.
func (x *selectorIndex[T]) add(item T, s selection) {
	x.filed[item] = x.postings.rarest(s)
	for _, t := range x.filed[item] {
		x.postings.add(t, item)
	}
}

func (x *selectorIndex[T]) remove(item T) {
	for _, t := range x.filed[item] {
		x.postings.remove(t, item)
	}
	delete(x.filed, item)
}

// candidates yields, once each, the items that select the pod and perhaps some others.
func (x *selectorIndex[T]) candidates(pod *cluster.Shape) iter.Seq[T] {
	return func(yield func(T) bool) {
		if len(x.postings) == 0 {
			return
		}
		for t := range traitsOf(pod) {
			for item := range x.postings[t] {
				if !yield(item) {
					return
				}
			}
		}
	}
}
