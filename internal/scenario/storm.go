package scenario

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Storm is the seeded schedule of a cell: one pod for each slot from 0 to Len-1.
// It is safe for concurrent use.
type Storm struct {
	offer     profile.Offer
	workloads []Workload
	// mix indexes workloads by slot.
	mix []uint16
	// variant indexes the variants of each slot's workload.
	variant []uint16
	// arrivals is nil at rate max.
	arrivals []time.Duration
	// number counts each slot within its workload. It is nil unless a template asks for it.
	number []int32
	// trace is nil unless the storm Replays one.
	trace *trace
}

// Workload is one ingredient of a storm.
type Workload struct {
	Name string
	// MayWait says that the profile expects its pods to stay unschedulable.
	MayWait bool

	variants []*corev1.Pod
	numbered bool
}

// newStorm also returns the owners that its variants need.
func newStorm(p *profile.Profile, point sweep.Point) (s *Storm, owners []apikinds.Object, err error) {
	s = &Storm{offer: p.Load}
	var weights []int
	for _, w := range p.Workloads {
		variants, theirs := variantsOf(p, w)
		owners = append(owners, theirs...)
		numbered := profile.Numbered(variants[0], 0) != variants[0]
		s.workloads = append(s.workloads, Workload{Name: w.Name, MayWait: w.Expect == profile.Wait, variants: variants, numbered: numbered})
		weights = append(weights, w.Weight)
	}
	warmup, measured := p.Load.Warmup, p.Load.PodsAt(point.Rate)
	s.mix = make([]uint16, warmup+measured)
	deal(s.mix[:warmup], weights, newRandom(p.Seed, point.Repeat, warmupMixStream))
	if point.Rate != sweep.Max {
		random := newRandom(p.Seed, point.Repeat, arrivalStream)
		s.arrivals = make([]time.Duration, len(s.mix))
		schedule(s.arrivals[:warmup], profile.Arrival{Shape: profile.Constant}, point.Rate, random)
		schedule(s.arrivals[warmup:], p.Load.Arrival, point.Rate, random)
	}
	switch {
	case s.Replays():
		if err := s.readTrace(p, point.Rate); err != nil {
			return nil, nil, err
		}
	case p.Load.Order == profile.Listed:
		line(s.mix[warmup:], p.Workloads)
	default:
		deal(s.mix[warmup:], weights, newRandom(p.Seed, point.Repeat, mixStream))
	}
	s.takeTurns()
	return s, owners, nil
}

// line fills mix with one workload after another, each in proportion to its pods.
func line(mix []uint16, workloads []profile.Workload) {
	var total, before int64
	for _, w := range workloads {
		total += int64(w.Pods)
	}
	slot := 0
	for i, w := range workloads {
		before += int64(w.Pods)
		for end := int((before*int64(len(mix)) + total/2) / total); slot < end; slot++ {
			mix[slot] = uint16(i)
		}
	}
}

// takeTurns gives each slot its variant and its number.
func (s *Storm) takeTurns() {
	s.variant = make([]uint16, len(s.mix))
	dealt := make([]int, len(s.workloads))
	for slot, w := range s.mix {
		s.variant[slot] = uint16(dealt[w] % len(s.workloads[w].variants))
		dealt[w]++
	}
	if !slices.ContainsFunc(s.workloads, func(w Workload) bool { return w.numbered }) {
		return
	}
	// The measured pods count from 0, so that a warm-up does not change them.
	s.number = make([]int32, len(s.mix))
	clear(dealt)
	for i := range s.mix {
		slot := (s.Warmup() + i) % len(s.mix)
		s.number[slot] = int32(dealt[s.mix[slot]])
		dealt[s.mix[slot]]++
	}
}

// Len counts the slots, warm-up included.
func (s *Storm) Len() int { return len(s.mix) }

// Warmup is the number of leading slots that are not measured. They are a phase
// of their own, which drains before the measured one starts.
func (s *Storm) Warmup() int { return s.offer.Warmup }

// Backlog bounds the pods in flight at rate max.
func (s *Storm) Backlog() int { return s.offer.Backlog }

// Timeout is how long without any progress ends the cell. A slow schedule can have longer gaps.
func (s *Storm) Timeout() time.Duration { return s.offer.Timeout.Duration }

// At is a slot's intended arrival since the start of its phase. It is 0 for a
// phase's first slot and never decreases within it. At rate max it is always 0.
func (s *Storm) At(slot int) time.Duration {
	if s.arrivals == nil {
		return 0
	}
	return s.arrivals[slot]
}

// Workload is the workload of a slot's pod. Slots of one workload give the same pointer.
func (s *Storm) Workload(slot int) *Workload { return &s.workloads[s.mix[slot]] }

// Pod makes a slot's pod, named WORKLOAD-SLOT. Its maps, slices and pointers are shared and read-only.
func (s *Storm) Pod(slot int) *corev1.Pod {
	workload := s.Workload(slot)
	pod := *workload.variants[s.variant[slot]]
	pod.Name = workload.Name + "-" + strconv.Itoa(slot)
	if s.trace != nil && slot >= s.Warmup() {
		s.trace.apply(&pod, slot-s.Warmup())
	}
	if workload.numbered {
		return profile.Numbered(&pod, int(s.number[slot]))
	}
	return &pod
}

// SlotOf finds the slot whose pod has this namespace and name.
func (s *Storm) SlotOf(namespace, name string) (slot int, ok bool) {
	dash := strings.LastIndexByte(name, '-')
	digits := name[dash+1:]
	if dash < 0 || digits == "" || digits != "0" && (digits[0] < '1' || digits[0] > '9') {
		return 0, false
	}
	slot, err := strconv.Atoi(digits)
	if err != nil || slot >= s.Len() {
		return 0, false
	}
	if workload := s.Workload(slot); workload.Name != name[:dash] || workload.variants[0].Namespace != namespace {
		return 0, false
	}
	return slot, true
}
