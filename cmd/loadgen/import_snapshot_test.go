package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/result"
)

func TestASnapshotRunsAtTenTimesItsSize(t *testing.T) {
	cluster, err := filepath.Abs("../../internal/importer/snapshot/testdata/cluster.yaml")
	if err != nil {
		t.Fatal(err)
	}
	work := t.TempDir()
	start(t, work, "import", "snapshot", cluster, "--anonymize", "--out", "mine.yaml").finish(cli.OK, "not copied into the storm")
	start(t, work, "run", "mine.yaml", "--nodes", "7,70", "--out", "result").finish(cli.OK)
	folder, err := result.Open(filepath.Join(work, "result"))
	if err != nil || len(folder.Cells) != 2 {
		t.Fatalf("got %+v, %v", folder, err)
	}
	for _, cell := range folder.Cells {
		if !cell.Valid || cell.Violations > 0 || cell.Preempted > 0 || cell.Pods.Bound < 10 || cell.Pods.Bound != cell.Pods.Offered {
			t.Errorf("at %d nodes: pods %+v, %d preempted, invalid because %q", cell.Nodes, cell.Pods, cell.Preempted, cell.InvalidBecause)
		}
	}
}

func TestASnapshotOnlyReadsTheServerThatTheFlagNames(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("got %s %s", r.Method, r.URL)
		}
		if path.Base(r.URL.Path) != "nodes" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"apiVersion":"v1","kind":"NodeList","items":[{"metadata":{"name":"only"},"status":{"allocatable":{"cpu":"4","memory":"8Gi","pods":"9"}}}]}`))
	}))
	defer server.Close()
	work := t.TempDir()
	file := writeKubeconfig(t, filepath.Join(work, ".kube", "config"), server.URL)
	for name, value := range map[string]string{"HOME": work, "KUBECONFIG": file, "PODSTORM_KUBECONFIG": file} {
		t.Setenv(name, value)
	}
	snapshot := func(args ...string) *invocation {
		return start(t, work, append([]string{"import", "snapshot", "--out", "mine.yaml"}, args...)...)
	}
	snapshot().finish(cli.BadInput, "give either files")
	snapshot("--context", "c").finish(cli.BadInput, "name a file")
	snapshot("dump.json", "--kubeconfig", file).finish(cli.BadInput, "give either files")
	snapshot("--kubeconfig", file).finish(cli.OK, "would not list pods, namespaces")
	if text, err := os.ReadFile(filepath.Join(work, "mine.yaml")); err != nil || !strings.Contains(string(text), "names: [only]") {
		t.Errorf("got %s, %v", text, err)
	}
}
