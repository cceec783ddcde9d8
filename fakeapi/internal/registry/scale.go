package registry

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Scale is the kind of the scale subresource. It is made from its parent, and never stored.
var Scale = &Resource{GroupVersion: autoscalingv1.SchemeGroupVersion, Kind: "Scale", New: func() Object { return &autoscalingv1.Scale{} }}

// scalable is the part of an object that its Scale shows.
type scalable struct {
	wanted   *int32
	present  int32
	selector *metav1.LabelSelector
}

func asScalable(object Object) (s scalable, ok bool) {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return scalable{o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector}, true
	case *appsv1.ReplicaSet:
		return scalable{o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector}, true
	case *appsv1.StatefulSet:
		return scalable{o.Spec.Replicas, o.Status.Replicas, o.Spec.Selector}, true
	case *corev1.ReplicationController:
		return scalable{o.Spec.Replicas, o.Status.Replicas, &metav1.LabelSelector{MatchLabels: o.Spec.Selector}}, true
	}
	return s, false
}

// HasScale says whether the kind has a scale subresource.
func (r *Resource) HasScale() bool {
	_, ok := asScalable(r.New())
	return ok
}

func scaleOf(parent Object) *autoscalingv1.Scale {
	s, _ := asScalable(parent)
	return &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: parent.GetNamespace(), Name: parent.GetName(), UID: parent.GetUID(),
			ResourceVersion: parent.GetResourceVersion(), CreationTimestamp: parent.GetCreationTimestamp(),
		},
		Spec:   autoscalingv1.ScaleSpec{Replicas: *s.wanted},
		Status: autoscalingv1.ScaleStatus{Replicas: s.present, Selector: metav1.FormatLabelSelector(s.selector)},
	}
}

// asScale returns a function that turns the outcome of a verb on the parent into its Scale.
func asScale(resource *Resource) func([]byte, error) ([]byte, error) {
	return func(stored []byte, err error) ([]byte, error) {
		if err != nil {
			return nil, err
		}
		parent, err := resource.Decode(stored)
		if err != nil {
			return nil, err
		}
		return scaleOf(parent).Marshal()
	}
}

// GetScale returns the Scale of an object whose kind has one.
func (r *Registry) GetScale(ref Ref) ([]byte, error) { return asScale(ref.Resource)(r.Get(ref)) }

// UpdateScale is Update with an edit of the object's Scale.
func (r *Registry) UpdateScale(ctx context.Context, ref Ref, edit Edit) ([]byte, error) {
	apply := func(current Object) (Object, error) {
		scale, err := edit.Apply(scaleOf(current))
		if err != nil {
			return nil, err
		}
		if err := checkSameObject(ref, scale, current); err != nil {
			return nil, err
		}
		replicas := scale.(*autoscalingv1.Scale).Spec.Replicas
		if problems := metavalidation.ValidateNonnegativeField(int64(replicas), field.NewPath("spec", "replicas")); len(problems) > 0 {
			return nil, apierrors.NewInvalid(Scale.GroupKind(), ref.Name, problems)
		}
		parent := current.DeepCopyObject().(Object)
		s, _ := asScalable(parent)
		*s.wanted = replicas
		return parent, nil
	}
	return asScale(ref.Resource)(r.Update(ctx, ref, Edit{Apply: apply, DryRun: edit.DryRun}))
}
