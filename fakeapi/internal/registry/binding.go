package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podstorm/podstorm/fakeapi/internal/checker"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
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
		refusals, err := r.Bind(ctx, []corev1.Binding{*body.(*corev1.Binding)}, nil, dryRun)
		if err != nil {
			return err
		}
		return refusals[0]
	},
}

// Bind assigns pods to nodes in order, and returns why each was refused, or nil.
// Without a check, as in Kubernetes, the node need not exist or have room.
func (r *Registry) Bind(ctx context.Context, bindings []corev1.Binding, check *apiext.Check, dryRun bool) ([]error, error) {
	how := binder{registry: r, now: metav1.Now(), dryRun: dryRun}
	if check != nil {
		if err := checker.Validate(check); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
		how.worker = check.Worker
	}
	refusals := make([]error, len(bindings))
	for i := range bindings {
		refusals[i] = validateBinding(&bindings[i])
	}
	err := r.store.WriteWithin(ctx, r.bindingPatience(ctx, bindings), func(tx store.Tx) (err error) {
		if how.round, err = r.checker.Begin(tx, check); err != nil {
			return err
		}
		for i := range bindings {
			if refusals[i] == nil {
				refusals[i] = statusOf(how.bind(tx, &bindings[i]))
			}
		}
		return nil
	})
	if err == nil && !dryRun {
		r.bindings.count(refusals, how.round.Checks())
	}
	return refusals, statusOf(err)
}

// binder is what the bindings of one request share.
type binder struct {
	registry *Registry
	round    *checker.Round
	worker   string
	now      metav1.Time
	dryRun   bool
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

func (how binder) bind(tx store.Tx, b *corev1.Binding) error {
	ref := Ref{how.registry.pods, b.Namespace, b.Name}
	key := ref.key()
	stored := tx.Get(key)
	if stored == nil {
		return ref.notFound()
	}
	var pod corev1.Pod
	if err := pod.Unmarshal(stored); err != nil {
		return err
	}
	if err := how.judge(ref, &pod, b); err != nil || how.dryRun {
		return err
	}
	pod.Spec.NodeName = b.Target.Name
	if pod.Annotations == nil {
		pod.Annotations = b.Annotations
	} else {
		maps.Copy(pod.Annotations, b.Annotations)
	}
	// The audit trusts this mark, so one that the pod came with must go.
	if delete(pod.Annotations, apiext.CheckedAnnotation); how.round.Checks() {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, apiext.CheckedAnnotation, how.worker)
	}
	others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
	others = append(others, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: how.now})
	pod.Status.Conditions = others
	stored, err := tx.Put(key, &pod, store.Slot{})
	if err == nil {
		how.round.Bound(key, b.Target.Name, stored)
	}
	return err
}

func (how binder) judge(ref Ref, pod *corev1.Pod, b *corev1.Binding) error {
	if cause, err := checkBindable(ref, pod, b); err != nil {
		version, _ := strconv.ParseUint(pod.ResourceVersion, 10, 64) // the store wrote it
		return &BindingConflict{err, cause, version}
	}
	refusal, err := how.round.Judge(pod, b.Target.Name)
	if refusal == nil {
		return err
	}
	why := fmt.Errorf("pod %s does not fit node %q: %s", pod.Name, b.Target.Name, refusal.Reason)
	return &BindingConflict{bindingConflict(pod, why), refusal.Cause, refusal.Version}
}

func checkBindable(ref Ref, pod *corev1.Pod, b *corev1.Binding) (apiext.Cause, error) {
	if err := checkPreconditions(ref, pod, metav1.Preconditions{UID: &b.UID, ResourceVersion: &b.ResourceVersion}); err != nil {
		return apiext.CausePodChanged, err
	}
	switch {
	case pod.DeletionTimestamp != nil:
		return apiext.CausePodChanged, bindingConflict(pod, fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name))
	case pod.Spec.NodeName != "":
		return apiext.CauseAlreadyBound, bindingConflict(pod, fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName))
	case len(pod.Spec.SchedulingGates) > 0:
		return apiext.CausePodChanged, bindingConflict(pod, fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name))
	}
	return "", nil
}
