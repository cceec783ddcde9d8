package snapshot

import (
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
)

// keptObject copies what scheduling reads of a node or a supporting object. It returns nil if that is nothing.
func keptObject(object apikinds.Object) apikinds.Object {
	meta := metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName()}
	switch o := object.(type) {
	case *corev1.Node:
		return keptNode(o)
	case *corev1.Namespace:
		if delete(o.Labels, corev1.LabelMetadataName); len(o.Labels) > 0 {
			meta.Labels = o.Labels
		}
		return &corev1.Namespace{ObjectMeta: meta}
	case *schedulingv1.PriorityClass:
		if apidefaults.SystemPriorityClass(o.Name) != nil {
			return nil
		}
		return &schedulingv1.PriorityClass{ObjectMeta: meta, Value: o.Value, GlobalDefault: o.GlobalDefault, PreemptionPolicy: unless(o.PreemptionPolicy, corev1.PreemptLowerPriority)}
	case *corev1.Service:
		if len(o.Spec.Selector) == 0 {
			return nil
		}
		return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: o.Spec.Selector}}
	case *corev1.ReplicationController:
		template := standIn(&metav1.LabelSelector{MatchLabels: o.Spec.Selector})
		return &corev1.ReplicationController{ObjectMeta: meta, Spec: corev1.ReplicationControllerSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: &template}}
	case *appsv1.ReplicaSet:
		return &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: standIn(o.Spec.Selector)}}
	case *appsv1.StatefulSet:
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: standIn(o.Spec.Selector)}}
	case *policyv1.PodDisruptionBudget:
		return &policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: o.Spec.Selector, MinAvailable: o.Spec.MinAvailable, MaxUnavailable: o.Spec.MaxUnavailable, UnhealthyPodEvictionPolicy: o.Spec.UnhealthyPodEvictionPolicy,
		}}
	}
	return keptStorage(meta, object)
}

func keptNode(stored *corev1.Node) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: stored.Name, Labels: stored.Labels},
		Spec:       corev1.NodeSpec{Unschedulable: stored.Spec.Unschedulable},
		Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{}},
	}
	for _, taint := range stored.Spec.Taints {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	for name, amount := range stored.Status.Allocatable {
		if !amount.IsZero() && isRequestable(name) {
			node.Status.Allocatable[name] = amount
		}
	}
	for _, image := range stored.Status.Images {
		kept := corev1.ContainerImage{SizeBytes: image.SizeBytes}
		for _, name := range image.Names {
			// A pod's image is looked up with a tag, so no other name is ever found.
			if name == tagged(name) && !strings.HasPrefix(name, "<none>") {
				kept.Names = append(kept.Names, name)
			}
		}
		node.Status.Images = append(node.Status.Images, kept)
	}
	return node
}

// isRequestable is false for leftovers such as attachable-volumes-aws-ebs.
func isRequestable(name corev1.ResourceName) bool {
	switch name {
	case corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods:
		return true
	}
	return strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// tagged adds the tag that an image's name implies. A colon before the last slash is a registry's port.
func tagged(image string) string {
	if strings.Contains(image[strings.LastIndexByte(image, '/')+1:], ":") {
		return image
	}
	return image + ":latest"
}

// standIn is the least template that the API accepts from an owner with this selector.
func standIn(selector *metav1.LabelSelector) corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "unused", Image: "pause"}}}}
	if selector == nil {
		return template
	}
	template.Labels = maps.Clone(selector.MatchLabels)
	for _, r := range selector.MatchExpressions {
		switch _, set := template.Labels[r.Key]; {
		case set:
		case r.Operator == metav1.LabelSelectorOpIn && len(r.Values) > 0:
			metav1.SetMetaDataLabel(&template.ObjectMeta, r.Key, r.Values[0])
		case r.Operator == metav1.LabelSelectorOpExists:
			metav1.SetMetaDataLabel(&template.ObjectMeta, r.Key, "")
		}
	}
	return template
}

// unless leaves a default unwritten.
func unless[T comparable](value *T, byDefault T) *T {
	if value != nil && *value == byDefault {
		return nil
	}
	return value
}
