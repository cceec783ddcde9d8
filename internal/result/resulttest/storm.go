package resulttest

import (
	"hash/crc64"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// pod holds seconds since the first arrival.
type pod struct{ arrived, bound float64 }

// Storm simulates one queue whose cost follows the nodes sought. Besides the
// bound pods, it offers some that are unschedulable. A point always gives the same sample.
func Storm(point sweep.Point, bound, unschedulable int) Sample {
	cell := result.Cell{
		Point: point, Valid: true, Started: started, NodesSought: sought(point), MemoryMeasure: "pss", PeakMemoryBytes: 700 << 20,
		Pods:  result.Pods{Offered: bound + unschedulable, Bound: bound, Unschedulable: unschedulable},
		Roles: []result.Role{{Name: "fakeapi", CPUSeconds: 0.25, PeakMemoryBytes: 500 << 20}, {Name: "etcd", CPUSeconds: 0.125, PeakMemoryBytes: 300 << 20}},
	}
	cell.SetConflicts(nil, false)
	cell.RelateConflicts(bound)
	if unschedulable > 0 {
		cell.Waiting = []result.Waiting{{Workload: "web", Pods: unschedulable, Reason: "0/5000 nodes are available: 5000 Insufficient cpu."}}
	}
	cost := (80e-6 + 0.11e-6*float64(cell.NodesSought) + 6e-9*float64(point.Nodes)) / math.Sqrt(float64(point.Workers))
	if point.Scheduler != sweep.Schedworker {
		cost *= 12
	}
	cell.Saturated = point.Rate == sweep.Max || cost*float64(point.Rate) > 1
	pods := queue(point, bound, cost)
	h := histogram(pods, 1)
	cell.LatencyMs = result.Summarize(h, int64(unschedulable))
	sample := Sample{cell, result.Histograms{result.EndToEnd: h}}
	if bound > 0 {
		sample.describe(pods)
	}
	return sample
}

func sought(point sweep.Point) int {
	percentage := point.Percentage
	if percentage == 0 {
		percentage = max(5, 50-point.Nodes/125)
	}
	return min(point.Nodes, max(100, point.Nodes*percentage/100))
}

func queue(point sweep.Point, count int, cost float64) []pod {
	const backlogAtMax = 500
	random := rand.New(rand.NewPCG(crc64.Checksum([]byte(point.ID()), crc64.MakeTable(crc64.ISO)), 0))
	cost *= 0.92 + 0.16*random.Float64()
	pods, free := make([]pod, count), 0.0
	for i := range pods {
		if point.Rate != sweep.Max {
			pods[i].arrived = float64(i) / float64(point.Rate)
		} else if i >= backlogAtMax {
			pods[i].arrived = pods[i-backlogAtMax].bound
		}
		free = max(free, pods[i].arrived) + cost*random.ExpFloat64()
		pods[i].bound = free + 2e-3*math.Exp(0.35*random.NormFloat64())
	}
	return pods
}

func histogram(pods []pod, share float64) *hdrhistogram.Histogram {
	h := result.NewHistogram()
	for _, p := range pods {
		if err := h.RecordValue(int64((p.bound - p.arrived) * share * 1e9)); err != nil {
			panic(err)
		}
	}
	return h
}

func (s *Sample) describe(pods []pod) {
	for _, p := range pods {
		s.Seconds = max(s.Seconds, p.bound)
	}
	s.PodsPerSecond, s.NodesExamined = float64(len(pods))/s.Seconds, new(float64(s.NodesSought))
	s.Timeline, s.FineTimeline = timeline(pods, s.Seconds, 1), timeline(pods, s.Seconds, 0.1)
	for i, name := range []result.Series{result.Queue, result.Bind} {
		h := histogram(pods, 0.25+0.5*float64(i))
		s.Histograms[name] = h
		s.Stages = append(s.Stages, result.Stage{Name: name, LatencyMs: *result.Summarize(h, 0), MeanMs: h.Mean() / 1e6, Coverage: 1})
	}
}

func timeline(pods []pod, seconds, step float64) []result.Interval {
	intervals := make([]result.Interval, int(seconds/step)+1)
	latencies := make([][]float64, len(intervals))
	for _, p := range pods {
		intervals[int(p.arrived/step)].Offered++
		latencies[int(p.bound/step)] = append(latencies[int(p.bound/step)], 1000*(p.bound-p.arrived))
	}
	backlog := 0
	for i := range intervals {
		in := &intervals[i]
		in.Start, in.End, in.Bound = float64(i)*step, min(seconds, float64(i+1)*step), len(latencies[i])
		backlog += in.Offered - in.Bound
		in.Backlog = backlog
		if slices.Sort(latencies[i]); in.Bound > 0 {
			in.P99Ms = &latencies[i][(in.Bound*99+99)/100-1]
		}
	}
	return intervals
}
