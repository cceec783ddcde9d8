package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Action is a subresource that takes a POST of another kind and answers with a Status.
type Action struct {
	Name string
	Kind string
	// GroupVersion is that of Kind, if it is not the parent's.
	GroupVersion schema.GroupVersion
	// Plural, if set, is a resource that takes the same POST, and finds the parent's name in the body.
	Plural string
	New    func() Object
	Do     func(ctx context.Context, r *Registry, body Object, dryRun bool) error
}

var binding = Action{
	Name:   "binding",
	Kind:   "Binding",
	Plural: "bindings",
	New:    func() Object { return &corev1.Binding{} },
	Do: func(ctx context.Context, r *Registry, body Object, dryRun bool) error {
		refusals, err := r.Bind(ctx, []corev1.Binding{*body.(*corev1.Binding)}, dryRun)
		if err != nil {
			return err
		}
		return refusals[0]
	},
}

// Bind assigns pods to nodes in order, and returns why each was refused, or
// nil. As in Kubernetes, it does not check that the node exists or has room.
func (r *Registry) Bind(ctx context.Context, bindings []corev1.Binding, dryRun bool) ([]error, error) {
	refusals := make([]error, len(bindings))
	for i := range bindings {
		refusals[i] = validateBinding(&bindings[i])
	}
	now := metav1.Now()
	return refusals, r.write(ctx, func(tx store.Tx) error {
		for i := range bindings {
			if refusals[i] == nil {
				refusals[i] = statusOf(r.bind(tx, &bindings[i], now, dryRun))
			}
		}
		return nil
	})
}

var annotationsPath = field.NewPath("metadata", "annotations")

func validateBinding(b *corev1.Binding) error {
	problems := metavalidation.ValidateAnnotations(b.Annotations, annotationsPath)
	if kind := b.Target.Kind; kind != "" && kind != "Node" {
		problems = append(problems, field.NotSupported(field.NewPath("target", "kind"), kind, []string{"Node", "<empty>"}))
	}
	if b.Target.Name == "" {
		problems = append(problems, field.Required(field.NewPath("target", "name"), ""))
	}
	if len(problems) > 0 {
		return apierrors.NewInvalid(corev1.SchemeGroupVersion.WithKind("Binding").GroupKind(), b.Name, problems)
	}
	return nil
}

func (r *Registry) bind(tx store.Tx, b *corev1.Binding, now metav1.Time, dryRun bool) error {
	ref, key := Ref{r.pods, b.Namespace, b.Name}, r.pods.key(b.Namespace, b.Name)
	stored := tx.Get(key)
	if stored == nil {
		return ref.notFound()
	}
	var pod corev1.Pod
	if err := pod.Unmarshal(stored); err != nil {
		return err
	}
	if err := checkBindable(ref, &pod, b); err != nil || dryRun {
		return err
	}
	pod.Spec.NodeName = b.Target.Name
	if pod.Annotations == nil {
		pod.Annotations = b.Annotations
	} else {
		maps.Copy(pod.Annotations, b.Annotations)
	}
	others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
	others = append(others, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: now})
	pod.Status.Conditions = others
	_, err := tx.Put(key, &pod, store.Slot{})
	return err
}

func checkBindable(ref Ref, pod *corev1.Pod, b *corev1.Binding) error {
	if err := checkPreconditions(ref, pod, metav1.Preconditions{UID: &b.UID, ResourceVersion: &b.ResourceVersion}); err != nil {
		return err
	}
	var why error
	switch {
	case pod.DeletionTimestamp != nil:
		why = fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		why = fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		why = fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	default:
		return nil
	}
	return apierrors.NewConflict(corev1.Resource("pods/binding"), pod.Name, why)
}
