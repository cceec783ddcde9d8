package profile

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func pod(name string) string {
	return fmt.Sprintf(`{"kind": "Pod", "metadata": {"name": %q}, "spec": {"containers": [{"name": "c", "image": %[1]q}]}}`, name)
}

func TestChoosesAManifestInAFile(t *testing.T) {
	const service = "{kind: Service, metadata: {name: a}}"
	documents := func(all ...string) string { return strings.Join(all, "\n---\n") }
	for _, c := range []struct{ file, name, want string }{
		{pod("a"), "", "image a"},
		{documents(service, pod("a"), ""), "", "image a"},
		{documents(pod("a"), pod("b")), "b", "image b"},
		{"{kind: List, items: [" + service + "," + pod("a") + "," + pod("b") + "]}", "a", "image a"},
		{documents(pod("a"), pod("b")), "", "add name, with one of a, b"},
		{documents(pod("web"), pod("b")), "wbe", `did you mean "web"?`},
		{documents(pod("a"), pod("a")), "a", `more than one "a"`},
		{documents(service, service), "", "holds no manifest with kind: Pod"},
		{"kind: pod", "", `m.yaml:1:7: kind: "pod" cannot be used here: did you mean "Pod"?`},
		{"", "", "m.yaml is empty"},
		{"a:\n\tb: c", "", "m.yaml:2:1: not valid YAML"},
	} {
		p, err := loadFiles(t, map[string]string{"p.yaml": with(fmt.Sprintf("templates: {web: {file: m.yaml, name: %q}}", c.name)), "m.yaml": c.file}, Overrides{})
		got := fmt.Sprint(err)
		if err == nil {
			got = "image " + p.Templates["web"].Spec.Containers[0].Image
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%s\ngot  %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestDeploymentAsKubectlPrintsIt(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"p.yaml": with("templates: {web: {file: web.yaml}}"), "web.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {owner: deployment}
  creationTimestamp: "2024-01-02T03:04:05Z"
  managedFields: [{fieldsV1: {"f:spec": {}}}]
spec:
  replicas: 3
  strategy: {rollingUpdate: {maxSurge: 25%}}
  template:
    metadata:
      creationTimestamp: null
      labels: {app: web}
    spec:
      containers: [{name: c, image: i}]
status: {replicas: 3}
`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := Load(filepath.Join(dir, "p.yaml"), Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	inPlace := "templates: {web: {kind: Deployment, metadata: {namespace: shop}, spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: i}]}}}}}"
	if got, want := resolved(t, p), resolved(t, mustLoad(t, with(inPlace), Overrides{})); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	// The default spreading needs the owner, also in the saved profile.
	saved := mustLoad(t, resolved(t, p), Overrides{})
	pod := saved.Templates["web"]
	if owner := saved.ReplicaSetOf(pod); owner == nil || pod.Namespace != "shop" || pod.Labels["app"] != "web" || !maps.Equal(owner.Spec.Selector.MatchLabels, pod.Labels) {
		t.Errorf("pod %+v has the owner %+v", pod.ObjectMeta, owner)
	}
}

func TestAProfileCannotOutgrowItsSavedCopy(t *testing.T) {
	withArgument := func(text string) string {
		return `{kind: Pod, spec: {containers: [{name: c, image: i, args: ["` + text + `"]}]}}`
	}
	for _, c := range []struct {
		manifest string
		uses     int
		want     string
	}{
		{withArgument(strings.Repeat("x", 1<<20)), 1000, "reused manifests may stand for"},
		// Each is four bytes when read, and ten when written.
		{withArgument(strings.Repeat("😀", 7_000_000)), 1, "could not be loaded again"},
	} {
		templates := "templates: {web: {file: m.yaml}"
		for i := range c.uses - 1 {
			templates += fmt.Sprintf(", t%d: {file: m.yaml}", i)
		}
		_, err := loadFiles(t, map[string]string{"p.yaml": with(templates + "}"), "m.yaml": c.manifest}, Overrides{})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %.300v, want %s", err, c.want)
		}
	}
}
