package apiext

import (
	"fmt"
	"strconv"
	"time"
)

// The annotations that tell a synthetic kubelet how a pod behaves.
const (
	// LifetimeAnnotation is a Span: how long the pod is Running.
	LifetimeAnnotation = "podstorm.io/lifetime"
	// FailShareAnnotation is the chance, from 0 to 1, that its lifetime ends in Failed.
	FailShareAnnotation = "podstorm.io/fail-share"
	// StartTimeAnnotation is a Span: from having its images to Running.
	StartTimeAnnotation = "podstorm.io/start-time"
	// StopTimeAnnotation is a Span: from its deletion to its removal.
	StopTimeAnnotation = "podstorm.io/stop-time"
	// AlreadyRunningAnnotation marks a pod that is part of the starting cluster.
	// It is Running at once, without admission or pulls.
	AlreadyRunningAnnotation = "podstorm.io/already-running"
)

// The kubelets' defaults, in bytes a second and in bytes.
const (
	DefaultPullRate  = 100 << 20
	DefaultImageSize = 100 << 20
)

// KubeletSettings hold for all kubelets of a cluster. The zero value is the defaults.
type KubeletSettings struct {
	// Seed decides each pod's draws, with its namespace and name.
	Seed uint64
	// PullRate is the bytes that a node pulls in a second.
	PullRate int64
	// ImageSize is the bytes of an image that no node lists.
	ImageSize int64
	// StartTime is how long a pod takes from having its images to Running, unless it says otherwise.
	StartTime time.Duration
}

// Behavior is what a pod's annotations ask for. A Span that they do not give is nil.
type Behavior struct {
	Lifetime, StartTime, StopTime *Span
	FailShare                     float64
	AlreadyRunning                bool
}

// BadAnnotation is one that cannot be read.
type BadAnnotation struct {
	Key string
	Err error
}

// ParseBehavior reads a pod's annotations. One that is bad counts as absent.
func ParseBehavior(annotation func(key string) (value string, found bool)) (b Behavior, bad []BadAnnotation) {
	span := func(key string) *Span {
		text, found := annotation(key)
		if !found {
			return nil
		}
		s, err := ParseSpan(text)
		if err != nil {
			bad = append(bad, BadAnnotation{key, err})
			return nil
		}
		return new(s)
	}
	b.Lifetime, b.StartTime, b.StopTime = span(LifetimeAnnotation), span(StartTimeAnnotation), span(StopTimeAnnotation)
	if text, found := annotation(FailShareAnnotation); found {
		if share, err := strconv.ParseFloat(text, 64); err == nil && share >= 0 && share <= 1 {
			b.FailShare = share
		} else {
			bad = append(bad, BadAnnotation{FailShareAnnotation, fmt.Errorf("%.40q is not a share: give 0 to 1, such as 0.05", text)})
		}
	}
	if text, found := annotation(AlreadyRunningAnnotation); found {
		if b.AlreadyRunning = text == "true"; !b.AlreadyRunning && text != "false" {
			bad = append(bad, BadAnnotation{AlreadyRunningAnnotation, fmt.Errorf("%.40q is neither true nor false: give one of them", text)})
		}
	}
	return b, bad
}

// BehaviorOf is ParseBehavior for annotations that are decoded.
func BehaviorOf(annotations map[string]string) (Behavior, []BadAnnotation) {
	return ParseBehavior(func(key string) (string, bool) {
		value, found := annotations[key]
		return value, found
	})
}
