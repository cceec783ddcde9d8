package manifest

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

const replicated = `metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: c, image: a}]}
`

func read(text string) (*Workload, error) {
	var report yamldoc.Report
	documents, _ := report.Parse("f", []byte(text))
	w := ReadWorkload(Unlist(documents)[0])
	if w != nil {
		w.CheckController()
		pod, _ := w.Replica(0)
		w.Admit(pod, nil)
	}
	return w, report.Err()
}

func TestADeploymentsOwnerSelectsOneRevision(t *testing.T) {
	w, err := read("kind: Deployment\n" + replicated)
	if err != nil {
		t.Fatal(err)
	}
	edited, _ := read("kind: Deployment\n" + strings.Replace(replicated, "image: a", "image: b", 1))
	pod, _ := w.Replica(3)
	other, _ := edited.Replica(3)
	owner := w.Owner().(*appsv1.ReplicaSet)
	selector, _ := metav1.LabelSelectorAsSelector(owner.Spec.Selector)
	if !selector.Matches(labels.Set(pod.Labels)) || selector.Matches(labels.Set(other.Labels)) {
		t.Errorf("%s must select %v and not %v", selector, pod.Labels, other.Labels)
	}
	if ref := metav1.GetControllerOf(pod); ref.Kind != "ReplicaSet" || ref.Name != owner.Name || pod.Namespace != owner.Namespace {
		t.Errorf("%+v does not name %s/%s", ref, owner.Namespace, owner.Name)
	}
}

func TestAStatefulSetsPodsHaveClaimsOfTheirOwn(t *testing.T) {
	w, err := read("kind: StatefulSet\n" + replicated + `  ordinals: {start: 10}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`)
	if err != nil {
		t.Fatal(err)
	}
	pod, claims := w.Replica(2)
	if pod.Name != "web-12" || pod.Labels[appsv1.PodIndexLabel] != "12" || len(claims) != 1 || claims[0].Name != "data-web-12" ||
		claims[0].Namespace != "shop" || pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName != claims[0].Name {
		t.Errorf("got %v with %v", pod, claims)
	}
}

func TestProblemsHaveTheirPlace(t *testing.T) {
	edited := func(old, replacement string) string {
		return "kind: StatefulSet\n" + strings.Replace(replicated, old, replacement, 1)
	}
	for want, text := range map[string]string{
		"f:4:3: spec.selector: app=db does not match":   edited("app: web", "app: db"),
		"spec.selector: is missing":                     edited("  selector: {matchLabels: {app: web}}\n", ""),
		"f:2:34: metadata.namespace: Invalid":           edited("shop", "Shop"),
		"f:2:18: metadata.name: Invalid":                "kind: Deployment\n" + strings.Replace(replicated, "web", "Web", 1),
		"metadata.name: is missing":                     edited("name: web, ", ""),
		"spec: asks for -1 pods":                        edited("spec:\n", "spec:\n  replicas: -1\n"),
		"f:7:32: spec.template.spec.containers[0].name": edited("name: c", "name: C"),
		"spec.volumeClaimTemplates[0].spec":             edited("spec:\n", "spec:\n  volumeClaimTemplates: [{metadata: {name: data}}]\n"),
		"give Never or OnFailure":                       "kind: Job\n" + replicated,
		"use apps/v1":                                   "apiVersion: extensions/v1beta1\nkind: Deployment\n" + replicated,
		"items[0].kind: is missing":                     "kind: List\nitems: [{metadata: {name: a}}]",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
