package importer

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
)

func draftOf(pods int) Draft {
	return Draft{Source: "From a test.", Profile: &profile.Profile{
		Cluster: profile.Cluster{Pools: []profile.Pool{{Name: "a", Nodes: 2, MaxPods: 30, Zones: []string{}}}},
		Templates: map[string]*corev1.Pod{"web": {
			TypeMeta: metav1.TypeMeta{Kind: "Pod"},
			Spec:     corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "pause"}}},
		}},
		Workloads: []profile.Workload{{Template: "web"}},
		Load:      profile.Offer{Pods: pods},
	}}
}

func TestTextHasWhatIsSetAndNothingElse(t *testing.T) {
	draft := draftOf(5)
	draft.Notes = []string{"A name\nseed: 2\u2028seed: 3 stays a comment."}
	draft.Profile.Kubelets = &profile.Kubelets{}
	draft.Profile.Cluster.Pools[0].MaxPods = 0
	pod := draft.Profile.Templates["web"]
	pod.Labels = map[string]string{"empty": "", "number": "010", "text": "a, b: {index}"}
	pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{LabelSelector: &metav1.LabelSelector{}}}
	const want = `# From a test.
# - A name seed: 2 seed: 3 stays a comment.

cluster:
  pools:
    - name: a
      nodes: 2
      maxPods: 0
      zones: []
kubelets: {}

templates:
  web:
    kind: Pod
    metadata:
      labels: {empty: "", number: "010", text: 'a, b: {index}'}
    spec:
      containers:
        - {name: c, image: pause}
      terminationGracePeriodSeconds: 0
      topologySpreadConstraints:
        - labelSelector: {}

workloads:
  - {template: web}

load:
  pods: 5
`
	if got, err := draft.Text(); err != nil || string(got) != want {
		t.Errorf("got %v:\n%s", err, got)
	}
}

func save(path string, force bool, draft Draft) error {
	out, err := Open(path, force)
	if err != nil {
		return err
	}
	defer out.Discard()
	_, rows, err := out.Beside(".csv")
	if err == nil {
		_, err = io.WriteString(rows, draft.Source)
	}
	if err == nil {
		_, err = out.Save(draft)
	}
	return err
}

func TestSavingLosesNobodysWork(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "mine.yaml")
	holds := func(pods int) {
		t.Helper()
		if p, err := profile.Load(path, profile.Overrides{}); err != nil || p.Load.Pods != pods || p.Name != "mine" {
			t.Fatalf("got %+v, %v: want %d pods", p, err, pods)
		}
		if left, _ := filepath.Glob(filepath.Join(dir, "*")); !slices.Equal(left, []string{filepath.Join(dir, "mine.csv"), path}) {
			t.Fatalf("the folder holds %q", left)
		}
	}
	if err := errors.Join(save(path, false, draftOf(1)), save(path, false, draftOf(2))); err != nil {
		t.Fatal(err)
	}
	holds(2)

	if err := save(path, true, draftOf(-1)); !errors.Is(err, ErrUnusable) || !strings.Contains(err.Error(), "\nload.pods: -1 is out of range") {
		t.Errorf("an invalid draft: got %v", err)
	}
	holds(2)

	text, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), "pods: 2", "pods: 3", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := save(path, false, draftOf(4)); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("an edited import: got %v", err)
	}
	holds(3)
	if err := save(path, true, draftOf(5)); err != nil {
		t.Fatal(err)
	}
	holds(5)

	if err := os.WriteFile(filepath.Join(dir, "mine.csv"), []byte("my own rows"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := save(path, false, draftOf(6)); err == nil || !strings.Contains(err.Error(), "mine.csv exists") {
		t.Errorf("an edited file beside an unedited import: got %v", err)
	}
	if err := save(filepath.Join(dir, "mine.yml"), false, draftOf(6)); err == nil || !strings.Contains(err.Error(), "mine.csv exists") {
		t.Errorf("another profile's file: got %v", err)
	}
	if err := save(dir, true, draftOf(7)); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("a folder: got %v", err)
	}
	holds(5)
}
