package registry

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
)

// Resources lists every kind that is served.
var Resources = slices.Concat([]*Resource{nodes, pods, events, coreEvents}, listed(), passive)

var nodes = &Resource{
	GroupVersion: corev1.SchemeGroupVersion,
	Kind:         "Node",
	Plural:       "nodes",
	ShortNames:   []string{"no"},
	New:          func() Object { return &corev1.Node{} },
	fields:       map[string]fieldReader{"spec.unschedulable": boolField[corev1.Node]("spec.unschedulable")},
}

const namespaces, priorityClasses, storageClasses = "namespaces", "priorityclasses", "storageclasses"

var inAll = []string{"all"}

// particulars is how the kinds that apikinds lists differ, beyond what it says.
var particulars = map[string]Resource{
	namespaces: {
		ShortNames: []string{"ns"}, AnswersWithDeleted: true, admit: resetStatus, beforeDelete: emptyNamespace,
		fields: map[string]fieldReader{"status.phase": stringField[corev1.Namespace]("status.phase")},
	},
	priorityClasses: {
		ShortNames: []string{"pc"}, generations: true, admit: admitPriorityClass, beforeDelete: keepSystemClass,
		admitUpdate: func(r *Registry, updated, _ Object) error { return admitPriorityClass(r, updated) },
	},
	storageClasses:           {ShortNames: []string{"sc"}, AnswersWithDeleted: true},
	"csidrivers":             {AnswersWithDeleted: true},
	"csinodes":               {AnswersWithDeleted: true},
	"volumeattachments":      {AnswersWithDeleted: true, admit: resetStatus},
	"persistentvolumes":      {ShortNames: []string{"pv"}, AnswersWithDeleted: true, admit: resetStatus},
	"persistentvolumeclaims": {ShortNames: []string{"pvc"}, AnswersWithDeleted: true, admit: admitClaim},
	"services": {
		ShortNames: []string{"svc"}, AnswersWithDeleted: true, Categories: inAll, admit: resetStatus,
		fields: map[string]fieldReader{"spec.clusterIP": stringField[corev1.Service]("spec.clusterIP"), "spec.type": stringField[corev1.Service]("spec.type")},
	},
	"replicationcontrollers": {ShortNames: []string{"rc"}, Categories: inAll, orphans: true, generations: true, admit: resetStatus},
	"replicasets":            {ShortNames: []string{"rs"}, Categories: inAll, generations: true, admit: resetStatus},
	"statefulsets":           {ShortNames: []string{"sts"}, Categories: inAll, generations: true, admit: resetStatus},
	"deployments":            {ShortNames: []string{"deploy"}, Categories: inAll, generations: true, admit: resetStatus},
	"daemonsets":             {ShortNames: []string{"ds"}, Categories: inAll, generations: true, admit: resetStatus},
	"jobs":                   {Categories: inAll, orphans: true, generations: true, admit: admitJob},
	"poddisruptionbudgets":   {ShortNames: []string{"pdb"}, generations: true, admit: resetStatus},
}

func listed() (resources []*Resource) {
	for _, kind := range slices.Concat(apikinds.Supporting, apikinds.Workloads) {
		r := particulars[kind.Plural]
		r.GroupVersion, r.Kind, r.Plural, r.Namespaced = kind.GroupVersion(), kind.Kind, kind.Plural, kind.Namespaced
		r.New = func() Object { return kind.New() }
		resources = append(resources, &r)
	}
	return resources
}

// resetStatus replaces the status that a client gave with the default one.
func resetStatus(_ *Registry, object Object) error {
	part(object, statusPart).SetZero()
	apidefaults.Object(object)
	return nil
}
