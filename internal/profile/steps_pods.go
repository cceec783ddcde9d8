package profile

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

func (c *stepChecker) checkCreatePods(at yamldoc.Value, s *Step) {
	oneOf(at.Key("template"), "template", s.Template, c.templateNames())
	checkMilestone(at.Key("until"), &s.Until)
	checkNamespaces(at.Key("namespaces"), s.Namespaces)
	if count := at.Key("count"); needs(count, "how many pods") && within(count, s.Count, 1, MaxPlaced) {
		if c.pods += s.Count * max(1, len(s.Namespaces)); c.pods > MaxPlaced {
			count.Problemf("the steps would create more than %d pods: create fewer", MaxPlaced)
		}
	}
	if pod := c.Templates[s.Template]; pod != nil && len(pod.Spec.SchedulingGates) > 0 && s.Until == Bound {
		at.Key("until").Problemf("the template's pods have scheduling gates, so they are never bound: give until: created")
	}
	for i, finalizer := range s.Finalizers {
		for _, err := range metavalidation.ValidateFinalizerName(finalizer, nil) {
			at.Key("finalizers").Index(i).Problemf("%s", err.ErrorBody())
		}
	}
}

func (c *stepChecker) checkDeletePods(at yamldoc.Value, s *Step) {
	if needs(at.Key("namespace"), "whose pods go, such as default") {
		checkNamespace(at.Key("namespace"), s.Namespace)
	}
	if s.Template != "" {
		oneOf(at.Key("template"), "template", s.Template, c.templateNames())
	}
	if rate := s.PerSecond; rate != 0 && (rate < 0.01 || rate > 1e6) {
		at.Key("perSecond").Problemf("%v is out of range: give 0.01 to 1000000, or leave it out for all at once", rate)
	}
}

var milestones = []string{string(Attempted), string(Bound), string(Created)}

func checkMilestone(at yamldoc.Value, until *Milestone) {
	orDefault(at, until, Bound)
	oneOf(at, "milestone", string(*until), milestones)
}

func checkNamespaces(list yamldoc.Value, names []string) {
	seen := map[string]bool{}
	for i, name := range names {
		checkNamespace(list.Index(i), name)
		checkUnique(list.Index(i), name, seen, "name each namespace once")
	}
}

func checkNamespace(at yamldoc.Value, name string) {
	if len(metavalidation.ValidateNamespaceName(name, false)) > 0 {
		at.Problemf("%q cannot name a namespace: use 1 to 63 lower-case letters, digits and inner dashes", name)
	}
}

func (c *stepChecker) checkObjects(list yamldoc.Value, s *Step) {
	kinds := append(manifest.SupportingKinds(), "Node")
	if s.Do == Cycle {
		kinds = append(kinds, "Pod")
	}
	if len(s.Objects) == 0 {
		list.Problemf("needs at least one manifest, such as {kind: Namespace, metadata: {name: shop}}")
	}
	for i := range s.Objects {
		at := list.Index(i)
		switch kind := manifest.Kind(at); {
		case !slices.Contains(kinds, kind):
			manifest.RefuseKind(at, kinds)
			continue
		case kind == "Pod":
			pod := c.podOf("", at, at)
			if pod.Name = at.At("metadata.name").Text(); pod.Name != "" {
				checkName(at.At("metadata.name"), pod.Name)
			}
			s.Objects[i] = pod
		case kind == "Node":
			s.Objects[i] = readNode(at)
		default:
			s.Objects[i] = manifest.Supporting(at)
			if slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet"}, kind) {
				markInert(s.Objects[i])
			}
		}
		if s.Do == Create {
			checkUnique(at.At("metadata.name"), identityOf(s.Objects[i]), c.createdSoFar(), "create each object once")
		}
	}
}

func (c *stepChecker) createdSoFar() map[string]bool {
	if c.created == nil {
		c.created = map[string]bool{}
		for _, object := range c.Objects {
			c.created[identityOf(object)] = true
		}
	}
	return c.created
}

func identityOf(object apikinds.Object) string {
	return object.GetObjectKind().GroupVersionKind().Kind + " " + path.Join(object.GetNamespace(), object.GetName())
}

// readNode leaves out what ties the output of kubectl get to its cluster.
func readNode(at yamldoc.Value) *corev1.Node {
	node := &corev1.Node{}
	at.Decode(node)
	node.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}
	node.ObjectMeta = metav1.ObjectMeta{Name: node.Name, Labels: node.Labels, Annotations: node.Annotations}
	created := node.DeepCopy()
	apidefaults.Node(created)
	for _, err := range apivalidation.Node(created) {
		at.At(err.Field).Problemf("%s", err.ErrorBody())
	}
	return node
}
