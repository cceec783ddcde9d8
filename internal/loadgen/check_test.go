package loadgen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
)

func executeInProcess(t *testing.T, args ...string) (code cli.Code, stdout, stderr string) {
	var out, problems strings.Builder
	root := Command()
	root.SetOut(&out)
	root.SetErr(&problems)
	code = cli.Execute(t.Context(), root, args)
	return code, out.String(), problems.String()
}

func checkOutput(t *testing.T, args ...string) string {
	t.Helper()
	code, stdout, stderr := executeInProcess(t, append([]string{"check"}, args...)...)
	if code != cli.OK || stderr != "" {
		t.Fatalf("exit %d: %s", code, stderr)
	}
	return stdout
}

func saveProfile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheckShowsThePlan(t *testing.T) {
	got := checkOutput(t, "basic", "--nodes", "1000", "--percentage", "0,1%, 10", "--rate", "2000,max", "--repeats", "2", "--seed", "9", "--pods", "41000")
	want := `Profile basic is valid: 12 cells (6 settings, 2 repeats), seed 9.

               scheduler  nodes  percentage  nodes sought     rate    pods  arrive over
  schedworker (1 worker)  1,000     default           420  2,000/s  41,000        20.5s
  schedworker (1 worker)  1,000          1%           100  2,000/s  41,000        20.5s
  schedworker (1 worker)  1,000         10%           100  2,000/s  41,000        20.5s
  schedworker (1 worker)  1,000     default           420      max  41,000            -
  schedworker (1 worker)  1,000          1%           100      max  41,000            -
  schedworker (1 worker)  1,000         10%           100      max  41,000            -

Arrivals at fixed rates (constant) take 2m3s in all. Set-up, audits and cells at rate max add to that.
At 1,000 nodes, these all seek 100 and so measure the same: 1%, 10%.
Warning: at 1000 nodes, workload basic has room for 40000 of its 41000 pods before the nodes run out of cpu.
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := checkOutput(t, "tuning", "--rate", "max"); !strings.Contains(got, "(poisson) has no effect at rate max") {
		t.Errorf("an unused shape goes unmentioned:\n%s", got)
	}
}

func TestCheckResolvedKeepsTheFlags(t *testing.T) {
	args := []string{"tuning", "--nodes", "600", "--rate", "max", "--pods", "70", "--seed", "0"}
	saved := saveProfile(t, "saved.yaml", checkOutput(t, append(args, "--resolved")...))
	if got, want := checkOutput(t, saved), checkOutput(t, args...); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCheckAgreesWithTheDocs(t *testing.T) {
	docs, err := os.ReadFile("../../docs/profiles.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(docs), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if got := checkOutput(t, saveProfile(t, "shop.yaml", example)); !strings.Contains(got, "24 cells") || strings.Contains(got, "Warning") {
		t.Errorf("the example gives\n%s", got)
	}

	misspelt := strings.NewReplacer("maxPods", "maxPod", "template: train", "template: trian").Replace(example)
	t.Chdir(filepath.Dir(saveProfile(t, "shop.yaml", misspelt)))
	if code, _, stderr := executeInProcess(t, "check", "shop.yaml"); code != cli.BadInput || !strings.Contains(string(docs), "```\n"+stderr+"```") {
		t.Errorf("exit %d, and the docs should show\n%s", code, stderr)
	}
}

func TestListNamesEachBuiltInProfile(t *testing.T) {
	code, stdout, _ := executeInProcess(t, "list")
	for _, name := range []string{"basic", "quick", "tuning"} {
		if code != cli.OK || !strings.Contains("\n"+stdout, "\n"+name+"  ") {
			t.Errorf("exit %d, and no %s in\n%s", code, name, stdout)
		}
	}
}
