package profile

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

var replicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")

// adopt gives a Deployment's pod the ReplicaSet that would own it, from which
// the scheduler takes its default spreading. The template's name stands in for
// the hash, so the selector picks these pods alone, as the real one does.
func (l *loader) adopt(at yamldoc.Value, name string, pod *corev1.Pod) {
	if l.declared.keys[objectKey{replicaSetKind.Kind, pod.Namespace, name}] {
		at.Problemf("objects has a ReplicaSet of this name already: rename one")
	}
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, name)
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: replicaSetKind.GroupVersion().String(), Kind: replicaSetKind.Kind, Name: name, UID: types.UID(name), Controller: new(true),
	}}
	owner := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: name},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(0)),
			Selector: &metav1.LabelSelector{MatchLabels: maps.Clone(pod.Labels)},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(pod.Labels)},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "unused", Image: "pause"}}},
			},
		},
	}
	owner.SetGroupVersionKind(replicaSetKind)
	markInert(owner)
	l.declare(owner)
}

// ReplicaSetOf returns the object that controls pod, or nil if that is no ReplicaSet of the profile.
func (p *Profile) ReplicaSetOf(pod *corev1.Pod) *appsv1.ReplicaSet {
	reference := cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{})
	if reference.Kind != replicaSetKind.Kind {
		return nil
	}
	owner, _ := find[*appsv1.ReplicaSet](p, pod.Namespace, reference.Name)
	return owner
}
