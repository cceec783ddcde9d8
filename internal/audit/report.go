package audit

import (
	"fmt"
	"slices"
)

// Report is the audit's verdict.
type Report struct {
	Violations int
	// Races counts the violations that correct schedulers can commit by not seeing each other's bindings.
	Races int
	// Findings are the first few violations of each kind, in the order found.
	Findings []Finding
	// Preempted counts the pods that a scheduler deleted to make room for others.
	Preempted int
}

// Finding is one violation.
type Finding struct {
	kind   kind
	detail string
}

func (f Finding) String() string { return string(f.kind) + ": " + f.detail }

// kind names a broken promise, as the user reads it.
type kind string

var raceKinds = []kind{overCapacity, portConflict, brokenSpread, brokenAntiAffinity, brokenPodAffinity, overAttachLimit, diskConflict, claimInUse}

const findingsPerKind = 5

// findings builds a Report.
type findings struct {
	report Report
	counts map[kind]int
}

func (f *findings) add(k kind, format string, args ...any) {
	f.report.Violations++
	if slices.Contains(raceKinds, k) {
		f.report.Races++
	}
	if f.counts[k]++; f.counts[k] <= findingsPerKind {
		f.report.Findings = append(f.report.Findings, Finding{k, fmt.Sprintf(format, args...)})
	}
}

// accuse reports a pod's binding, unless that has been done.
func (f *findings) accuse(p *pod, k kind, reason string) {
	if !p.accused {
		p.accused = true
		f.add(k, "version %d binds %s to %s, but %s", p.arrived, p.key, p.node.name, reason)
	}
}
