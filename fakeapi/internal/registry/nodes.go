package registry

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
)

var nodes = &Resource{
	GroupVersion: corev1.SchemeGroupVersion,
	Kind:         "Node",
	Plural:       "nodes",
	ShortNames:   []string{"no"},
	fields:       map[string]fieldReader{"spec.unschedulable": boolField[corev1.Node]("spec.unschedulable")},
	rules:        rulesFor[corev1.Node, *corev1.Node]{Default: apidefaults.Node, Validate: apivalidation.Node},
}
