package schedperf

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const defaultPod = `
spec:
  containers:
    - name: pause
      image: pause:3.10
      ports: [{containerPort: 80}]
      resources:
        requests: {cpu: 100m, memory: 500Mi}
        limits: {cpu: 100m, memory: 500Mi}
`

// readPod keeps what a profile's template does, and the finalizers.
func (c *converter) readPod(namespace string) reader[*corev1.Pod] {
	return func(at yamldoc.Value) *corev1.Pod {
		var written corev1.Pod
		at.Decode(&written)
		checkKind(at, written.Kind, "Pod")
		pod := &corev1.Pod{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
			ObjectMeta: metav1.ObjectMeta{
				Namespace: namespace, Labels: written.Labels, Annotations: written.Annotations,
				OwnerReferences: written.OwnerReferences, Finalizers: written.Finalizers,
			},
			Spec: written.Spec,
		}
		if pod.Spec.PriorityClassName != "" {
			c.note("priorityClassName is left out: upstream runs without priority admission, where only spec.priority counts.")
			pod.Spec.PriorityClassName = ""
		}
		return pod
	}
}

// admitted returns the pod with a class for its priority, which an API server with priority admission demands.
func (c *converter) admitted(at yamldoc.Value, pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	class := &schedulingv1.PriorityClass{Value: *cmp.Or(pod.Spec.Priority, new(int32))}
	class.Name = strings.Replace(fmt.Sprintf("priority-%d", class.Value), "--", "-minus-", 1)
	if policy := pod.Spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		class.Name, class.PreemptionPolicy = class.Name+"-never", policy
	} else if class.Value == 0 {
		return pod
	}
	pod.Spec.Priority, pod.Spec.PriorityClassName = nil, class.Name
	if !c.declares("PriorityClass", class.Name) {
		c.origins.op(at.At("spec.priority"), "objects[%d]", len(c.profile.Objects))
		c.profile.Objects = append(c.profile.Objects, withKind(class))
	}
	return pod
}

// template returns the name of the profile's template for a pod, adding one if need be.
func (c *converter) template(s *source, index int, pod *corev1.Pod) string {
	bare := *pod
	bare.Finalizers = nil
	key := string(asJSON(&bare))
	if c.templates[key] == "" {
		at := s.manifest(index)
		name := freeName(s.stem(), c.profile.Templates)
		c.templates[key], c.profile.Templates[name] = name, c.admitted(at, &bare)
		c.origins.manifest(at, "templates.%s", name)
	}
	return c.templates[key]
}

func (c *converter) ownNamespace() string { return fmt.Sprintf("namespace-%d", c.index) }

func (c *converter) createPods(at yamldoc.Value, op createPodsOp) error {
	return c.createPodsIn([]string{cmp.Or(op.Namespace, c.ownNamespace())}, at, op)
}

func (c *converter) createPodSets(at yamldoc.Value, op createPodSetsOp) error {
	sets, err := c.count(at, nil)
	switch {
	case err != nil:
		return err
	case op.NamespacePrefix == "":
		return refuse(at, "createPodSets needs a namespacePrefix")
	case sets > maxEntries:
		return refuse(at, "%d sets are too many: give up to %d", sets, maxEntries)
	}
	c.index += sets - 1
	if sets == 0 {
		return nil
	}
	return c.createPodsIn(numberedNames(op.NamespacePrefix, sets), at.Key("createPodsOp"), op.CreatePodsOp)
}

func numberedNames(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d", prefix, i)
	}
	return names
}

func (c *converter) createPodsIn(namespaces []string, at yamldoc.Value, op createPodsOp) error {
	if op.SignatureBatchSize != 0 || op.SignatureBatchSizeParam != "" {
		return refuse(at, "signatureBatchSize is not supported, as it steers the batching of schedulers after Kubernetes 1.34: remove it, or its Param")
	}
	if _, err := c.setting(at, "steadyState", &op.SteadyState); err != nil {
		return err
	}
	count, err := c.count(at, nil)
	if err != nil || count == 0 {
		return err
	}
	if err := c.spendObjects(at, count, len(namespaces)-1); err != nil {
		return err
	}
	path := at.Key("podTemplatePath")
	if path.Text() == "" {
		path = c.entry.testCase.Key("defaultPodTemplatePath")
	}
	s, err := c.source(path, defaultPod, count, op.TemplateParams)
	if err != nil {
		return err
	}
	return c.addPods(namespaces, at, s, op)
}

func (c *converter) addPods(namespaces []string, at yamldoc.Value, s *source, op createPodsOp) error {
	for i, namespace := range namespaces {
		if i > 0 && s.program != nil {
			if err := c.spendRenderings(at, s.count); err != nil {
				return err
			}
		}
		b, err := c.newBatch(at, s, namespace, op)
		if err != nil {
			return err
		}
		measured, err := c.measures(b, op)
		if err != nil {
			return err
		}
		// One step serves all namespaces, unless something tells them apart.
		together := !measured && c.window == nil && op.ClaimTemplatePath == ""
		switch {
		case measured:
			err = c.addToStorm(b, op)
		case together && i == 0 && len(namespaces) > 1:
			return c.prepare(b, namespaces, op)
		default:
			err = c.prepare(b, nil, op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prepare adds unmeasured pods, in their own namespace or else in each of namespaces.
func (c *converter) prepare(b *batch, namespaces []string, op createPodsOp) error {
	if skip, err := c.afterStorm(b.at); skip {
		return err
	}
	if op.SteadyState {
		return refuse(b.at.Key("steadyState"), "steadyState is supported only for the measured pods: add collectMetrics, or remove it")
	}
	if err := c.register(b); err != nil {
		return err
	}
	if b.inTurn {
		c.note("The kinds of pod that the op at %s makes in turn come one kind after another.", b.at.Position())
	}
	var until profile.Milestone
	if op.SkipWaitToCompletion {
		until = profile.Created
	}
	for _, r := range b.runs {
		c.addStep(b.at, profile.Step{Do: profile.CreatePods, Template: r.template, Count: len(r.pods), Until: until, Namespaces: namespaces, Finalizers: r.pods[0].Finalizers})
	}
	for _, namespace := range namespaces[min(1, len(namespaces)):] {
		sibling := *b
		sibling.namespace = namespace
		c.batches = append(c.batches, &sibling)
	}
	return nil
}
