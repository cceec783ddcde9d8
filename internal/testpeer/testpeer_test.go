package testpeer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/podstorm/podstorm/internal/testpeer"
)

// witness notes how a test would have ended.
type witness struct {
	testing.TB
	outcome string
}

func (w *witness) Fatalf(string, ...any) { w.outcome = "fail" }
func (w *witness) Skipf(string, ...any)  { w.outcome = "skip" }

func TestFind(t *testing.T) {
	dir := t.TempDir()
	present := filepath.Join(dir, "present")
	if err := os.WriteFile(present, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	for _, c := range []struct{ program, ci, path, outcome string }{
		{"present", "", present, "run"},
		{"present", "true", present, "run"},
		{"absent", "", "", "skip"},
		{"absent", "true", "", "fail"},
	} {
		t.Setenv("CI", c.ci)
		w := &witness{t, "run"}
		if path := testpeer.Find(w, c.program); path != c.path || w.outcome != c.outcome {
			t.Errorf("%s with CI=%q: got %q and %s, want %q and %s", c.program, c.ci, path, w.outcome, c.path, c.outcome)
		}
	}
}
