package profile

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// DeploymentLabel has, on the pods of a profile's Deployment, its name.
const DeploymentLabel = "podstorm.io/deployment"

// maxReplicas is the most pods that fakeapi gives a workload.
const maxReplicas = 150_000

// Deployment is a live one: pods that it loses are replaced.
type Deployment struct {
	Name     string `json:"name"`
	Template string `json:"template"`
	// Replicas scales with the cluster.
	Replicas int `json:"replicas"`
}

func (l *loader) deployments() {
	list, seen := l.root.Key("deployments"), map[string]bool{}
	if !fewEntries(list, len(l.Deployments)) {
		return
	}
	total := 0
	for i := range l.Deployments {
		at, d := list.Index(i), &l.Deployments[i]
		oneOf(at.Key("template"), "template", d.Template, l.templateNames())
		if d.Name = cmp.Or(d.Name, d.Template); d.Name != "" {
			checkName(at.Key("name"), d.Name)
			checkUnique(at.Key("name"), d.Name, seen, "give each deployment a name of its own")
		}
		if replicas := at.Key("replicas"); needs(replicas, "how many pods it has") && l.checkReplicas(replicas, d.Replicas) {
			if total += l.Scaled(d.Replicas, l.mostNodes()); total > MaxPlaced {
				replicas.Problemf("at %d nodes, the deployments would have more than %d pods: ask for fewer", l.mostNodes(), MaxPlaced)
			}
		}
		if pod := l.Templates[d.Template]; pod != nil {
			checkReplicable(at.Key("template"), pod)
		}
	}
}

func (l *loader) checkReplicas(at yamldoc.Value, replicas int) bool {
	if !within(at, replicas, 0, maxReplicas) {
		return false
	}
	scaled := l.Scaled(replicas, l.mostNodes())
	if scaled > maxReplicas {
		at.Problemf("at %d nodes that is %d pods, and a deployment can have %d: ask for fewer", l.mostNodes(), scaled, maxReplicas)
	}
	return scaled <= maxReplicas
}

func checkReplicable(at yamldoc.Value, pod *corev1.Pod) {
	switch {
	case Numbered(pod, 0) != pod:
		at.Problemf("a deployment's pods are all alike: use a template without %s", IndexPlaceholder)
	case len(pod.Spec.SchedulingGates) > 0:
		at.Problemf("its pods have scheduling gates, so they would never be ready: use a template without them")
	case metav1.HasAnnotation(pod.ObjectMeta, apiext.LifetimeAnnotation), pod.Spec.ActiveDeadlineSeconds != nil:
		at.Problemf("a deployment's pods must not end by themselves: use a template without a lifetime or activeDeadlineSeconds")
	}
}

// ManifestOf is the object that a cell of that many nodes creates for d.
func (p *Profile) ManifestOf(d Deployment, nodes int) *appsv1.Deployment {
	pod := p.Templates[d.Template].DeepCopy()
	// The controller sets this label, and the owner.
	delete(pod.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, DeploymentLabel, d.Name)
	pod.Spec.RestartPolicy = corev1.RestartPolicyAlways
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: d.Name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(p.Scaled(d.Replicas, nodes))),
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{DeploymentLabel: d.Name}},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec},
		},
	}
}
