package loadgen

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/profile/schematest"
)

func TestThePrintedSchemaAdmitsEveryImport(t *testing.T) {
	loadgen := func(args ...string) []byte {
		t.Helper()
		var stdout, stderr bytes.Buffer
		root := Command()
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		if code := cli.Execute(t.Context(), root, args); code != cli.OK {
			t.Fatalf("%q: exit code %d: %s", args, code, &stderr)
		}
		return stdout.Bytes()
	}
	validate := schematest.Compile(t, loadgen("schema"))
	const cluster = "../importer/snapshot/testdata/cluster.yaml"
	for _, args := range [][]string{
		{"import", "snapshot", cluster},
		{"import", "snapshot", cluster, "--anonymize"},
		{"import", "scheduler-perf", "testdata/perf.yaml", "--workload", "Churn/small"},
		{"import", "trace", "testdata/pods.csv"},
	} {
		out := filepath.Join(t.TempDir(), "mine.yaml")
		loadgen(append(args, "--out", out)...)
		text, err := os.ReadFile(out)
		if err == nil {
			err = validate(text)
		}
		if err != nil {
			t.Errorf("%q: %v", args, err)
		}
	}
}
