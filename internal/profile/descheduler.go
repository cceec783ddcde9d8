package profile

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Descheduler evicts pods of Deployments to repair their topology spread.
type Descheduler struct {
	Every metav1.Duration `json:"every"`
	// Start counts from the first measured arrival.
	Start metav1.Duration `json:"start"`
	// MaxEvictions is for each round, whatever the cluster's size.
	MaxEvictions int `json:"maxEvictions"`
}

func (l *loader) descheduler() {
	at, d := l.root.Key("descheduler"), l.Descheduler
	if d == nil {
		return
	}
	checkRound(at.Key("every"), &d.Every)
	checkDelay(at.Key("start"), d.Start.Duration)
	orDefault(at.Key("maxEvictions"), &d.MaxEvictions, 10)
	within(at.Key("maxEvictions"), d.MaxEvictions, 1, MaxPlaced)
	spreads := func(deployment Deployment) bool {
		pod := l.Templates[deployment.Template]
		// A missing template is a problem of its own.
		return pod == nil || len(pod.Spec.TopologySpreadConstraints) > 0
	}
	if !slices.ContainsFunc(l.Deployments, spreads) {
		at.Problemf("there is nothing to repair, as it evicts only pods that are replaced: list a template with topologySpreadConstraints under deployments")
	}
}
