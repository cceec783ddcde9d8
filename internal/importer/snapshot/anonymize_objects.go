package snapshot

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/internal/apikinds"
)

func (a *aliases) object(object apikinds.Object) {
	name := object.GetName()
	switch o := object.(type) {
	case *corev1.Namespace:
		name = a.word("ns", name)
	case *schedulingv1.PriorityClass:
		name = a.word("priority", name)
	case *corev1.Service:
		name, o.Spec.Selector = a.word("service", name), a.labels(o.Spec.Selector)
	case *corev1.ReplicationController:
		name, o.Spec.Selector, o.Spec.Template.Labels = a.word("owner", name), a.labels(o.Spec.Selector), a.labels(o.Spec.Template.Labels)
	case *appsv1.ReplicaSet:
		name, o.Spec.Template.Labels = a.word("owner", name), a.labels(o.Spec.Template.Labels)
		a.selector(o.Spec.Selector)
	case *appsv1.StatefulSet:
		name, o.Spec.Template.Labels = a.word("owner", name), a.labels(o.Spec.Template.Labels)
		a.selector(o.Spec.Selector)
	case *policyv1.PodDisruptionBudget:
		name = a.word("budget", name)
		a.selector(o.Spec.Selector)
	default:
		name = a.storage(object)
	}
	object.SetName(name)
	object.SetNamespace(a.word("ns", object.GetNamespace()))
	object.SetLabels(a.labels(object.GetLabels()))
}

// storage returns the object's new name.
func (a *aliases) storage(object apikinds.Object) (name string) {
	switch o := object.(type) {
	case *storagev1.StorageClass:
		o.Provisioner = a.driver(o.Provisioner)
		for _, term := range o.AllowedTopologies {
			for i := range term.MatchLabelExpressions {
				r := &term.MatchLabelExpressions[i]
				r.Key = a.requirement(r.Key, r.Values)
			}
		}
		return a.word("class", o.Name)
	case *storagev1.CSIDriver:
		return a.driver(o.Name)
	case *storagev1.CSINode:
		for i := range o.Spec.Drivers {
			o.Spec.Drivers[i].Name = a.driver(o.Spec.Drivers[i].Name)
		}
		return a.word("node", o.Name)
	case *storagev1.CSIStorageCapacity:
		o.StorageClassName = a.word("class", o.StorageClassName)
		a.selector(o.NodeTopology)
	case *storagev1.VolumeAttachment:
		o.Spec.Attacher, o.Spec.NodeName = a.driver(o.Spec.Attacher), a.word("node", o.Spec.NodeName)
		a.rename("volume", o.Spec.Source.PersistentVolumeName)
	case *corev1.PersistentVolume:
		a.volume(o)
		return a.word("volume", o.Name)
	case *corev1.PersistentVolumeClaim:
		a.rename("volume", &o.Spec.VolumeName)
		a.rename("class", o.Spec.StorageClassName, o.Spec.VolumeAttributesClassName)
		a.selector(o.Spec.Selector)
		if node, selected := o.Annotations[volumehelper.AnnSelectedNode]; selected {
			o.Annotations[volumehelper.AnnSelectedNode] = a.word("node", node)
		}
		return a.word("claim", o.Name)
	}
	return a.word("object", object.GetName())
}

// rename passes over nil.
func (a *aliases) rename(stem string, fields ...*string) {
	for _, field := range fields {
		if field != nil {
			*field = a.word(stem, *field)
		}
	}
}

func (a *aliases) volume(volume *corev1.PersistentVolume) {
	spec := &volume.Spec
	a.rename("class", &spec.StorageClassName, spec.VolumeAttributesClassName)
	a.nodeTerms(volumeTerms(volume))
	if spec.ClaimRef != nil {
		spec.ClaimRef.Namespace, spec.ClaimRef.Name = a.word("ns", spec.ClaimRef.Namespace), a.word("claim", spec.ClaimRef.Name)
	}
	if spec.CSI != nil {
		spec.CSI.Driver, spec.CSI.VolumeHandle = a.driver(spec.CSI.Driver), a.word("disk", spec.CSI.VolumeHandle)
	}
	if spec.Cinder != nil {
		a.rename("disk", &spec.Cinder.VolumeID)
	}
	a.volumeSource(&corev1.VolumeSource{
		AWSElasticBlockStore: spec.AWSElasticBlockStore, GCEPersistentDisk: spec.GCEPersistentDisk, AzureDisk: spec.AzureDisk, PortworxVolume: spec.PortworxVolume,
	})
}

func (a *aliases) volumeSource(v *corev1.VolumeSource) {
	switch {
	case v.PersistentVolumeClaim != nil:
		a.rename("claim", &v.PersistentVolumeClaim.ClaimName)
	case v.AWSElasticBlockStore != nil:
		id := v.AWSElasticBlockStore.VolumeID // vol-1, or aws://zone/vol-1
		v.AWSElasticBlockStore.VolumeID = a.word("vol", id[strings.LastIndexByte(id, '/')+1:])
	case v.GCEPersistentDisk != nil:
		a.rename("disk", &v.GCEPersistentDisk.PDName)
	case v.AzureDisk != nil:
		a.rename("disk", &v.AzureDisk.DataDiskURI)
	case v.Cinder != nil:
		a.rename("disk", &v.Cinder.VolumeID)
	case v.PortworxVolume != nil:
		a.rename("disk", &v.PortworxVolume.VolumeID)
	case v.ISCSI != nil:
		a.rename("disk", &v.ISCSI.IQN)
	case v.RBD != nil:
		a.rename("disk", &v.RBD.RBDPool, &v.RBD.RBDImage)
		for i := range v.RBD.CephMonitors {
			a.rename("monitor", &v.RBD.CephMonitors[i])
		}
	}
}
