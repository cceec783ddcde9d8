package result

import (
	"math"
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
)

// Cell is the outcome of one point of the sweep.
type Cell struct {
	sweep.Point

	// ProfileSHA256 is its run's, which tells a cell that was copied from another run.
	ProfileSHA256 string `json:"profileSha256,omitempty"`

	// Valid is false exactly when InvalidBecause is not empty.
	Valid          bool     `json:"valid"`
	InvalidBecause []string `json:"invalidBecause,omitempty"`
	Warnings       []string `json:"warnings,omitempty"`
	// Saturated says that pods arrived faster than they were bound, so that
	// latency measures the backlog. It is always true at rate max.
	Saturated bool `json:"saturated"`

	// Violations is 0 in a valid cell, unless its point expects them.
	Violations int `json:"violations"`
	// Findings describes the first violations.
	Findings []string `json:"findings,omitempty"`
	Contention
	// ClientQPS and ClientBurst are the scheduler's limits on its requests, if it had any.
	ClientQPS   float32 `json:"clientQps,omitempty"`
	ClientBurst int     `json:"clientBurst,omitempty"`
	// Events counts those stored by the end of the storm.
	Events int `json:"events"`
	// Preempted counts the pods that the scheduler evicted, placed and warm-up ones included.
	Preempted int `json:"preempted"`

	Pods Pods `json:"pods"`
	// Waiting groups the unschedulable pods by reason, most frequent first.
	Waiting       []Waiting `json:"waiting,omitempty"`
	PodsPerSecond float64   `json:"podsPerSecond"`
	// LatencyMs is nil when no pod was bound or expected to be.
	LatencyMs *Latency `json:"latencyMs"`
	Stages    []Stage  `json:"stages,omitempty"`
	// StartupMs runs from intended arrival to Running, and KubeletMs from the binding. They are
	// nil without kubelets. In StartupMs, NeverBound counts every pod that never ran.
	StartupMs *Latency `json:"startupMs,omitempty"`
	KubeletMs *Latency `json:"kubeletMs,omitempty"`
	// Rejected counts the bound pods that their kubelet did not admit.
	Rejected int `json:"rejected,omitempty"`
	// Reported stands in for the stages that only schedworker stamps.
	Reported *Reported `json:"reportedBySchedulerMs,omitempty"`
	// GeneratorLagMs is how late pods were sent. It is nil at rate max.
	GeneratorLagMs *Latency `json:"generatorLagMs,omitempty"`
	// DepartureLagMs is how late pods left. It is nil without churn.
	DepartureLagMs *Latency `json:"departureLagMs,omitempty"`

	// NodesSought is how many feasible nodes end the search at this size and percentage.
	NodesSought int `json:"nodesSought"`
	// Retries counts the failed attempts of the pods that were then bound, if the scheduler said.
	Retries int `json:"retries"`
	// NodesUsed counts the nodes that the measured pods were bound to.
	NodesUsed int `json:"nodesUsed"`
	// NodesExamined is the mean per bound pod, or nil if the scheduler did not say.
	NodesExamined *float64 `json:"nodesExaminedPerPod,omitempty"`

	// These are nil where they could not be measured.
	Quality    *Quality    `json:"quality,omitempty"`
	Counters   *Counters   `json:"counters,omitempty"`
	Bottleneck *Bottleneck `json:"bottleneck,omitempty"`

	Started time.Time `json:"started"`
	// SetupSeconds runs from the first process started to a scheduler ready on a full cluster.
	SetupSeconds float64 `json:"setupSeconds"`
	// Seconds runs from the first intended arrival to the last binding seen.
	Seconds float64 `json:"seconds"`

	// Moving is nil for a cluster that stands still, and Traffic unless the profile says who calls whom.
	Moving  *Moving  `json:"moving,omitempty"`
	Traffic *Traffic `json:"traffic,omitempty"`

	Faults []Fault `json:"faults,omitempty"`
	Hosts

	Roles []Role `json:"roles,omitempty"`
	// PeakMemoryBytes is the highest sampled sum over all roles.
	PeakMemoryBytes uint64 `json:"peakMemoryBytes"`
	// MemoryMeasure is "pss" or, where the system lacks it, "rss".
	MemoryMeasure string `json:"memoryMeasure"`

	// Timeline has an interval per second. FineTimeline has ten, for cells too short to draw from that.
	Timeline     []Interval `json:"timeline,omitempty"`
	FineTimeline []Interval `json:"fineTimeline,omitempty"`
}

// Pods counts the measured pods: Offered is the sum of the others.
type Pods struct {
	Offered       int `json:"offered"`
	Bound         int `json:"bound"`
	Unschedulable int `json:"unschedulable"`
	// Pending pods were created, but the scheduler gave no verdict on them.
	Pending int `json:"pending"`
	// Lost pods were offered and never created.
	Lost int `json:"lost"`
}

// Waiting is a group of pods that the scheduler refused in the same words.
type Waiting struct {
	Workload string `json:"workload"`
	Pods     int    `json:"pods"`
	Reason   string `json:"reason"`
	// Expected says that the profile lets this workload wait.
	Expected bool `json:"expected"`
}

// Never is the latency of a pod that did not bind. JSON has no infinity, and
// null would pass a check such as p99 < 50 in jq and JavaScript.
const Never = math.MaxFloat64

// Latency summarises a distribution in milliseconds. A percentile that falls
// among the pods that never bound is Never.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
	// Samples includes NeverBound, which the histogram does not.
	Samples    int64 `json:"samples"`
	NeverBound int64 `json:"neverBound,omitempty"`
}

// Stage is one leg of the way from intended arrival to observed binding.
type Stage struct {
	Name      Series  `json:"name"`
	LatencyMs Latency `json:"latencyMs"`
	MeanMs    float64 `json:"meanMs"`
	// Coverage is the share of bound pods, 0 to 1, that had this stage stamped.
	Coverage float64 `json:"coverage"`
}

// Reported are means over all attempts, from kube-scheduler's metrics.
type Reported struct {
	CycleMs float64 `json:"cycle"`
	BindMs  float64 `json:"bind"`
}

// Role is what one process used. CPU covers the measured part of the storm, memory the whole cell.
type Role struct {
	Name            string  `json:"name"`
	CPUSeconds      float64 `json:"cpuSeconds"`
	PeakMemoryBytes uint64  `json:"peakMemoryBytes"`
}

// Interval is a slice of the storm. Times are seconds since the first measured
// arrival, and the last interval may be short.
type Interval struct {
	Start   float64 `json:"start"`
	End     float64 `json:"end"`
	Offered int     `json:"offered"`
	Bound   int     `json:"bound"`
	// Backlog is the pods offered and not yet bound at End.
	Backlog int `json:"backlog"`
	// P99Ms is over the pods bound in the interval, and nil without any.
	P99Ms *float64 `json:"p99Ms"`
}
