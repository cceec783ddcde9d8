package schedperf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// withKind sets the apiVersion and kind of a supporting object.
func withKind(object apikinds.Object) apikinds.Object {
	for _, kind := range apikinds.Supporting {
		if kind.Holds(object) {
			object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
		}
	}
	return object
}

func kindOf(object apikinds.Object) string { return object.GetObjectKind().GroupVersionKind().Kind }

func (c *converter) declare(at yamldoc.Value, object apikinds.Object) {
	c.origins.manifest(at, "objects[%d]", len(c.profile.Objects))
	c.profile.Objects = append(c.profile.Objects, object)
}

func (c *converter) declares(kind, name string) bool {
	return slices.ContainsFunc(c.profile.Objects, func(o apikinds.Object) bool { return kindOf(o) == kind && o.GetName() == name })
}

// readOne reads the template that path names, for an op that makes its own copies of it.
func readOne[T any](c *converter, path yamldoc.Value, kind string) (*T, yamldoc.Value, error) {
	s, err := c.source(path, "{}", 1, nil)
	if err != nil {
		return nil, path, err
	}
	return object(s, 0, func(at yamldoc.Value) *T {
		made := new(T)
		checkKind(at, field(at, "kind").Text(), kind)
		at.Decode(made)
		return made
	})
}

func (c *converter) createNamespaces(at yamldoc.Value, op createNamespacesOp) error {
	count, err := c.count(at, nil)
	if err == nil {
		err = c.spendRenderings(at, count)
	}
	if err != nil {
		return err
	}
	if op.Prefix == "" {
		return refuse(at, "createNamespaces needs a prefix")
	}
	written, _, err := readOne[corev1.Namespace](c, at.Key("namespaceTemplatePath"), "Namespace")
	if err != nil {
		return err
	}
	for _, name := range numberedNames(op.Prefix, count) {
		c.origins.op(at, "objects[%d]", len(c.profile.Objects))
		c.profile.Objects = append(c.profile.Objects, withKind(&corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: written.Labels, Annotations: written.Annotations},
		}))
	}
	return nil
}

// kindIn refuses a template of a kind that a profile cannot hold.
func kindIn(s *source) (string, error) {
	kind, _, err := object(s, 0, func(at yamldoc.Value) string {
		kinds := append(manifest.SupportingKinds(), "Node", "Pod")
		kind := field(at, "kind")
		if !slices.Contains(kinds, kind.Text()) {
			kind.Problemf("the kind %q is not supported: a profile can hold %s", kind.Text(), strings.Join(kinds, ", "))
		}
		return kind.Text()
	})
	return kind, err
}

func readSupporting(name, namespace string) reader[apikinds.Object] {
	kind := apikinds.Supporting[slices.Index(manifest.SupportingKinds(), name)]
	return func(at yamldoc.Value) apikinds.Object {
		made := kind.New()
		if at.Decode(made); kind.Namespaced {
			made.SetNamespace(cmp.Or(namespace, made.GetNamespace(), metav1.NamespaceDefault))
		}
		return withKind(made)
	}
}

func (c *converter) createAny(at yamldoc.Value, op createAnyOp) error {
	count, err := c.count(at, new(1))
	if err != nil || count == 0 {
		return err
	}
	s, err := c.source(at.Key("templatePath"), "", count, op.TemplateParams)
	if err != nil {
		return err
	}
	switch kind, err := kindIn(s); {
	case err != nil:
		return err
	case kind == "Node":
		return c.addNodes(at, s, createNodesOp{}, readNode)
	case kind == "Pod":
		return c.addPods([]string{cmp.Or(op.Namespace, metav1.NamespaceDefault)}, at, s, createPodsOp{SkipWaitToCompletion: true})
	case kind == "PriorityClass":
		c.note("The PriorityClass in %s is left out: upstream runs without priority admission, where only spec.priority counts.", s.path)
		return nil
	default:
		return c.addSupporting(at, s, kind, op.Namespace)
	}
}

func (c *converter) addSupporting(at yamldoc.Value, s *source, kind, namespace string) error {
	if skip, err := c.afterStorm(at); skip {
		return err
	}
	if s.program == nil {
		if err := c.spendRenderings(at, s.count); err != nil {
			return err
		}
	}
	made, err := objects(s, readSupporting(kind, namespace))
	if err != nil {
		return err
	}
	for i := range made {
		if made[i] = made[i].DeepCopyObject().(apikinds.Object); made[i].GetName() == "" && made[i].GetGenerateName() != "" {
			made[i].SetName(fmt.Sprintf("%s%d-%d", made[i].GetGenerateName(), c.index, i))
		}
		made[i].SetGenerateName("")
	}
	if c.bearsOnEarlierPods(kind) {
		c.addStep(at, profile.Step{Do: profile.Create, Objects: made})
		return nil
	}
	first := s.manifest(0)
	for _, one := range made {
		c.declare(first, one)
	}
	return nil
}

// bearsOnEarlierPods says whether the pods so far might fare otherwise if an object had been there from the start.
func (c *converter) bearsOnEarlierPods(kind string) bool {
	switch kind {
	case "Namespace":
		return false
	case "PersistentVolume", "PersistentVolumeClaim", "StorageClass": // Pods that are bound did without it.
		return slices.ContainsFunc(c.batches, func(b *batch) bool { return !b.settled })
	}
	return len(c.batches) > 0
}
