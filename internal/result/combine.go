package result

import (
	"cmp"
	"fmt"
	"slices"
)

// add takes in what a repeat contributes to the sums and maxima.
func (s *Setting) add(cell Cell) {
	if !cell.Valid {
		s.Invalid = append(s.Invalid, cell)
		return
	}
	s.Valid = append(s.Valid, cell)
	s.Saturated = s.Saturated || cell.Saturated
	s.Violations += cell.Violations
	s.Preempted += cell.Preempted
	s.Retries += cell.Retries
	s.Rejected += cell.Rejected
	s.Pods.Offered += cell.Pods.Offered
	s.Pods.Bound += cell.Pods.Bound
	s.Pods.Unschedulable += cell.Pods.Unschedulable
	s.Pods.Pending += cell.Pods.Pending
	s.Pods.Lost += cell.Pods.Lost
	s.PeakMemoryBytes = max(s.PeakMemoryBytes, cell.PeakMemoryBytes)
	for _, group := range cell.Waiting {
		same := func(w Waiting) bool { return w.Workload == group.Workload && w.Reason == group.Reason }
		total := findOrAppend(&s.Waiting, same, Waiting{Workload: group.Workload, Reason: group.Reason, Expected: group.Expected})
		total.Pods += group.Pods
	}
	for _, role := range cell.Roles {
		total := findOrAppend(&s.Roles, func(r Role) bool { return r.Name == role.Name }, Role{Name: role.Name})
		total.CPUSeconds += role.CPUSeconds
		total.PeakMemoryBytes = max(total.PeakMemoryBytes, role.PeakMemoryBytes)
	}
	for _, stage := range cell.Stages {
		findOrAppend(&s.Stages, func(other Stage) bool { return other.Name == stage.Name }, Stage{Name: stage.Name})
	}
}

func findOrAppend[T any](list *[]T, match func(T) bool, fresh T) *T {
	if i := slices.IndexFunc(*list, match); i >= 0 {
		return &(*list)[i]
	}
	*list = append(*list, fresh)
	return &(*list)[len(*list)-1]
}

// summarize fills in the figures that need all repeats at once.
func (s *Setting) summarize() {
	var rates, p99s []float64
	for _, cell := range s.Valid {
		rates = append(rates, cell.PodsPerSecond)
		if cell.LatencyMs != nil {
			p99s = append(p99s, cell.LatencyMs.P99)
		}
	}
	if n := len(rates); n > 0 {
		slices.Sort(rates)
		s.PodsPerSecond = (rates[(n-1)/2] + rates[n/2]) / 2
		s.PodsPerSecondRange = Range{rates[0], rates[n-1]}
	}
	if len(p99s) > 0 {
		s.P99RangeMs = Range{slices.Min(p99s), slices.Max(p99s)}
	}
	s.NodesExamined, s.Contention = meanExamined(s.Valid), combineContention(s.Valid)
	slices.SortStableFunc(s.Waiting, func(a, b Waiting) int { return cmp.Compare(b.Pods, a.Pods) })
}

func meanExamined(cells []Cell) *float64 {
	var examined, bound float64
	for _, cell := range cells {
		if cell.Pods.Bound == 0 {
			continue
		}
		if cell.NodesExamined == nil {
			return nil
		}
		examined += *cell.NodesExamined * float64(cell.Pods.Bound)
		bound += float64(cell.Pods.Bound)
	}
	if bound == 0 {
		return nil
	}
	return new(examined / bound)
}

// mergeLatency takes percentiles from the samples of all valid repeats together.
func (f *Folder) mergeLatency(s *Setting) error {
	merged := Histograms{EndToEnd: NewHistogram(), Startup: NewHistogram(), Kubelet: NewHistogram()}
	for _, stage := range s.Stages {
		merged[stage.Name] = NewHistogram()
	}
	var neverBound, neverRan int64
	for _, cell := range s.Valid {
		if err := f.mergeInto(merged, cell); err != nil {
			return err
		}
		if cell.LatencyMs != nil {
			neverBound += cell.LatencyMs.NeverBound
		}
		if cell.StartupMs != nil {
			neverRan += cell.StartupMs.NeverBound
		}
	}
	s.StartupMs, s.KubeletMs = Summarize(merged[Startup], neverRan), Summarize(merged[Kubelet], 0)
	s.endToEnd, s.LatencyMs = merged[EndToEnd], Summarize(merged[EndToEnd], neverBound)
	for i, stage := range s.Stages {
		s.Stages[i] = s.combineStage(stage.Name, Summarize(merged[stage.Name], 0))
	}
	return nil
}

func (f *Folder) mergeInto(merged Histograms, cell Cell) error {
	histograms, err := f.Histograms(cell)
	if err != nil {
		return err
	}
	for series, total := range merged {
		if h := histograms[series]; h != nil && total.Merge(h) > 0 {
			return fmt.Errorf("%s: the %q histogram has values above %v", cellDir(f.Dir, cell.Point), series, LongestLatency)
		}
	}
	return nil
}

// combineStage weights each repeat's mean by its samples, and its coverage by its bound pods.
func (s *Setting) combineStage(name Series, merged *Latency) Stage {
	combined := Stage{Name: name}
	if merged == nil || s.Pods.Bound == 0 {
		return combined
	}
	combined.LatencyMs = *merged
	for _, cell := range s.Valid {
		for _, stage := range cell.Stages {
			if stage.Name == name {
				combined.MeanMs += stage.MeanMs * float64(stage.LatencyMs.Samples)
				combined.Coverage += stage.Coverage * float64(cell.Pods.Bound)
			}
		}
	}
	combined.MeanMs /= float64(merged.Samples)
	combined.Coverage /= float64(s.Pods.Bound)
	return combined
}
