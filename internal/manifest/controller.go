package manifest

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apikinds"
)

// Owner returns the object that controls the workload's pods, from whose
// selector the scheduler takes its default spreading. Pods and jobs have none.
func (w *Workload) Owner() apikinds.Object {
	meta := metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name}
	switch w.Kind {
	case "StatefulSet":
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Selector: w.Selector}}
	case "ReplicaSet":
		return &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Selector: w.Selector}}
	case "Deployment":
		meta.Name += "-" + w.hash()
		selector := metav1.CloneSelectorAndAddLabel(w.Selector, appsv1.DefaultDeploymentUniqueLabelKey, w.hash())
		return &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Selector: selector}}
	}
	return nil
}

// hash stands for the template's revision. It is not the hash that Kubernetes
// computes, so the pods always count as a new revision.
func (w *Workload) hash() string {
	text, _ := w.Template.Marshal() // generated marshalling has no way to fail for this type
	sum := fnv.New32a()
	sum.Write(text)
	return fmt.Sprintf("%08x", sum.Sum32())
}

// Replica returns the i-th pod, from 0, that the workload's controller would
// create, and the claims that would be made for it. GenerateName is set if
// the pod's name is made up, and so cannot be that of an existing pod.
func (w *Workload) Replica(i int) (*corev1.Pod, []*corev1.PersistentVolumeClaim) {
	pod := w.Template.DeepCopy()
	pod.Name, pod.GenerateName = fmt.Sprintf("%s-new%d", w.Name, i), w.Name+"-"
	var claims []*corev1.PersistentVolumeClaim
	switch w.Kind {
	case "Pod":
		if i == 0 {
			pod.Name, pod.GenerateName = w.Name, ""
		}
	case "Deployment":
		label(pod, appsv1.DefaultDeploymentUniqueLabelKey, w.hash())
		own(pod, "apps/v1", "ReplicaSet", w.Name+"-"+w.hash())
	case "ReplicaSet":
		own(pod, "apps/v1", w.Kind, w.Name)
	case "StatefulSet":
		claims = w.makeStateful(pod, i)
	default:
		w.markJob(pod, i)
	}
	pod.UID = madeUpUID(w.Kind, w.Namespace+"/"+pod.Name)
	if i == 0 && w.Stored != nil {
		pod.UID = w.Stored.UID
	}
	return pod, append(claims, ephemeralClaims(pod)...)
}

func (w *Workload) makeStateful(pod *corev1.Pod, ordinal int) (claims []*corev1.PersistentVolumeClaim) {
	spec := &w.statefulSet.Spec
	if spec.Ordinals != nil {
		ordinal += int(spec.Ordinals.Start)
	}
	pod.Name, pod.GenerateName = fmt.Sprintf("%s-%d", w.Name, ordinal), ""
	label(pod, appsv1.StatefulSetPodNameLabel, pod.Name)
	label(pod, appsv1.PodIndexLabel, strconv.Itoa(ordinal))
	label(pod, appsv1.StatefulSetRevisionLabel, w.Name+"-"+w.hash())
	own(pod, "apps/v1", w.Kind, w.Name)
	for _, template := range spec.VolumeClaimTemplates {
		claim := newClaim(pod.Namespace, template.Name+"-"+pod.Name, template.ObjectMeta, &template.Spec)
		claims = append(claims, claim)
		volume := corev1.Volume{Name: template.Name}
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}
		// Written volumes keep their indexes, by which problems are placed.
		if at := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }); at >= 0 {
			pod.Spec.Volumes[at] = volume
		} else {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	return claims
}

func (w *Workload) markJob(pod *corev1.Pod, index int) {
	own(pod, "batch/v1", "Job", w.Name)
	if manual := w.job.ManualSelector; manual == nil || !*manual {
		for _, prefix := range []string{"", "batch.kubernetes.io/"} {
			label(pod, prefix+"job-name", w.Name)
			label(pod, prefix+"controller-uid", w.hash())
		}
	}
	if mode := w.job.CompletionMode; mode != nil && *mode == batchv1.IndexedCompletion {
		label(pod, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
	}
}

func ephemeralClaims(pod *corev1.Pod) (claims []*corev1.PersistentVolumeClaim) {
	for _, volume := range pod.Spec.Volumes {
		if volume.Ephemeral == nil || volume.Ephemeral.VolumeClaimTemplate == nil {
			continue
		}
		template := volume.Ephemeral.VolumeClaimTemplate
		claim := newClaim(pod.Namespace, pod.Name+"-"+volume.Name, template.ObjectMeta, &template.Spec)
		claim.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID, Controller: new(true)}}
		claims = append(claims, claim)
	}
	return claims
}

func newClaim(namespace, name string, meta metav1.ObjectMeta, spec *corev1.PersistentVolumeClaimSpec) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: maps.Clone(meta.Labels), Annotations: maps.Clone(meta.Annotations)},
		Spec:       *spec.DeepCopy(),
	}
}

func label(pod *corev1.Pod, key, value string) { metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value) }

func own(pod *corev1.Pod, version, kind, name string) {
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: version, Kind: kind, Name: name, UID: madeUpUID(kind, name), Controller: new(true)}}
}

func madeUpUID(kind, name string) types.UID { return types.UID(kind + ":" + name) }
