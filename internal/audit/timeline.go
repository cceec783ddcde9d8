package audit

import (
	"iter"
	"math"
	"slices"
	"sort"
)

// never is the version of what has not happened.
const never = math.MaxUint64

// window is the part of the history in which a decision fell. The scheduler
// had heard of every change up to from, and of none after to.
type window struct{ from, to uint64 }

// timeline is the states of one object, oldest first.
type timeline[T any] []period[T]

type period[T any] struct {
	since uint64
	// state is nil while the object does not exist.
	state *T
}

func (t *timeline[T]) set(version uint64, state *T) { *t = append(*t, period[T]{version, state}) }

func (t timeline[T]) latest() *T {
	if len(t) == 0 {
		return nil
	}
	return t[len(t)-1].state
}

// during yields each state in the window, newest first, and nil for a time without the object.
func (t timeline[T]) during(w window) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, p := range slices.Backward(t) {
			if p.since <= w.to && !yield(p.state) || p.since <= w.from {
				return
			}
		}
		yield(nil)
	}
}

// existing is during without the nils.
func (t timeline[T]) existing(w window) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for state := range t.during(w) {
			if state != nil && !yield(state) {
				return
			}
		}
	}
}

// ever says whether the object existed and passed the test at some time in the window.
func (t timeline[T]) ever(w window, test func(*T) bool) bool {
	for state := range t.existing(w) {
		if test(state) {
			return true
		}
	}
	return false
}

// throughout says whether the object existed and passed the test for the whole window.
func (t timeline[T]) throughout(w window, test func(*T) bool) bool {
	for state := range t.during(w) {
		if state == nil || !test(state) {
			return false
		}
	}
	return true
}

// moments counts events by when they happened. All are added before any is counted.
type moments struct {
	versions []uint64
	sorted   bool
}

func (m *moments) add(version uint64) {
	if version != never {
		m.versions = append(m.versions, version)
	}
}

func (m *moments) upTo(version uint64) int {
	if !m.sorted {
		slices.Sort(m.versions)
		m.sorted = true
	}
	return sort.Search(len(m.versions), func(i int) bool { return m.versions[i] > version })
}

func (m *moments) within(w window) int { return m.upTo(w.to) - m.upTo(w.from) }

// spans counts stretches of the history, such as the lives of some pods.
type spans struct{ starts, ends moments }

func (s *spans) add(start, end uint64) {
	s.starts.add(start)
	s.ends.add(end)
}

// touching counts those that share any time with the window.
func (s *spans) touching(w window) int { return s.starts.upTo(w.to) - s.ends.upTo(w.from) }

// covering is at most the number of those that last for the whole window.
func (s *spans) covering(w window) int { return s.starts.upTo(w.from) - s.ends.upTo(w.to) }

// entry returns the value at key, which it makes if there is none.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}
