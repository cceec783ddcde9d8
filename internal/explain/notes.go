package explain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/manifest"
)

type notes []string

func (n *notes) add(condition bool, format string, args ...any) {
	if note := fmt.Sprintf(format, args...); condition && !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// notes tells where the verdict on a workload's first pod may not be the whole truth.
func (in *inquiry) notes(w *world, workload *manifest.Workload, pod *corev1.Pod, verdict *Verdict) []string {
	var n notes
	spec, lacks := &workload.Template.Spec, in.gaps.lacks
	n.add(spec.SchedulerName != "" && spec.SchedulerName != pod.Spec.SchedulerName,
		"the pod names the scheduler %s, but is judged by the default one: give its configuration with --config", spec.SchedulerName)
	n.add(spec.NodeName != "", "spec.nodeName bypasses the scheduler: only %s is judged, and its kubelet checks less", spec.NodeName)
	if spec.RuntimeClassName != nil && workload.Stored == nil {
		n.add(true, "the overhead, node selector and tolerations of the RuntimeClass %s are not applied", *spec.RuntimeClassName)
	}
	n.add(workload.Replicas > 1 && in.Copies == 0, "this is one pod of %d: add --replicas to place them together", workload.Replicas)
	if running := w.running(workload); workload.Kind != "StatefulSet" {
		n.add(running > 0, "the cluster has %s of this workload already: the new ones are judged beside them, as in a rollout", count(running, "pod"))
	}
	n.add(lacks["namespaces"] && selectsNamespaces(spec.Affinity), "no Namespaces were read, so a namespaceSelector sees only their names")
	n.add(lacks["poddisruptionbudgets"] && verdict.Preemption != nil, "no PodDisruptionBudgets were read: one could change whom preemption evicts")
	for _, name := range claimsOf(pod) {
		in.noteClaim(&n, w.cluster, pod.Namespace, name)
	}
	return n
}

func (in *inquiry) noteClaim(n *notes, c *cluster.Cluster, namespace, name string) {
	lacks := in.gaps.lacks
	claim, found := cluster.TableOf[*corev1.PersistentVolumeClaim](c).Get(namespace, name)
	if !found {
		n.add(lacks["persistentvolumeclaims"], "no PersistentVolumeClaims were read, so %s may well exist: add kubectl get pvc,pv -A", name)
		return
	}
	n.add(lacks["csinodes"], "no CSINodes were read, so no node has a limit on attached volumes")
	if volume := claim.Spec.VolumeName; volume != "" {
		_, found := cluster.TableOf[*corev1.PersistentVolume](c).Get("", volume)
		n.add(!found && !in.Cluster.whole, "the volume %s of the claim %s was not read: add kubectl get pv", volume, name)
		return
	}
	class, found := cluster.TableOf[*storagev1.StorageClass](c).Get("", volumehelper.GetPersistentVolumeClaimClass(claim))
	n.add(!found && lacks["storageclasses"], "no StorageClasses were read, so the claim %s counts as one that must be bound first: add kubectl get storageclasses", name)
	n.add(found && !waitsForConsumer(class), "the claim %s is bound before its pod is scheduled: the verdict holds until then, and afterwards depends on where its volume is", name)
}

func waitsForConsumer(class *storagev1.StorageClass) bool {
	return class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}

func (w *world) running(workload *manifest.Workload) (pods int) {
	selector, err := metav1.LabelSelectorAsSelector(workload.Selector)
	if err != nil || workload.Selector == nil {
		return 0
	}
	for _, pod := range w.placed {
		if pod.Namespace == workload.Namespace && selector.Matches(labels.Set(pod.Labels)) {
			pods++
		}
	}
	return pods
}

func selectsNamespaces(affinity *corev1.Affinity) bool {
	if affinity == nil {
		return false
	}
	var terms []corev1.PodAffinityTerm
	for _, rules := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if rules != nil {
			terms = append(terms, rules.RequiredDuringSchedulingIgnoredDuringExecution...)
			for _, weighted := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
				terms = append(terms, weighted.PodAffinityTerm)
			}
		}
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return term.NamespaceSelector.Size() > 0 })
}
