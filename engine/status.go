package engine

import (
	"strings"
	"time"
)

// Status is a plugin's answer; nil means success. It is immutable, so a
// filter can make one ahead and reject any number of nodes with it.
type Status struct {
	code    code
	reasons []string
	timeout time.Duration
}

type code uint8

const (
	unschedulable code = iota
	unresolvable
	failed
	skip
	wait
)

const maxPermitWait = 15 * time.Minute

var skipStatus = &Status{code: skip}

// Unschedulable rejects a pod in a way that evicting other pods might cure.
func Unschedulable(reasons ...string) *Status { return &Status{code: unschedulable, reasons: reasons} }

// Unresolvable rejects a pod in a way that no eviction can cure.
func Unresolvable(reasons ...string) *Status { return &Status{code: unresolvable, reasons: reasons} }

// Error ends the attempt. The pod is tried again after its backoff, without waiting for an event.
func Error(err error) *Status { return &Status{code: failed, reasons: []string{err.Error()}} }

// Skip says that the plugin has nothing to do for this pod.
func Skip() *Status { return skipStatus }

// Wait is for Permit. It holds the pod on its node until Binding.Allow or
// Binding.Reject is called, or the timeout of at most 15 minutes rejects it.
func Wait(timeout time.Duration) *Status {
	return &Status{code: wait, timeout: min(timeout, maxPermitWait)}
}

// Resolvable reports whether s is a rejection that evicting pods might cure.
func (s *Status) Resolvable() bool { return s.is(unschedulable) }

// Reasons returns the reasons one by one. The slice is read-only.
func (s *Status) Reasons() []string {
	if s == nil {
		return nil
	}
	return s.reasons
}

// String lists the reasons.
func (s *Status) String() string { return strings.Join(s.Reasons(), ", ") }

func (s *Status) is(c code) bool { return s != nil && s.code == c }

// refuses reports whether s ends the attempt.
func (s *Status) refuses() bool { return s != nil && s.code != skip }

func (s *Status) rejects() bool { return s.is(unschedulable) || s.is(unresolvable) }
