package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/answers/compare"
)

var (
	sameRuns     = flag.Int("compare.same", 40, "comparisons of the base with itself")
	slowerRuns   = flag.Int("compare.slower", 20, "comparisons of the base with the slower configuration")
	baseConfig   = flag.String("compare.base-config", "default", "the base's configuration")
	slowerConfig = flag.String("compare.slower-config", "testdata/slower.yaml", "a configuration that binds 25% fewer pods a second")
	compareArgs  = flag.String("compare.args", "ci", "the profile, and any more flags of loadgen compare")
)

const calibrationBudget = 2 * time.Minute

// BenchmarkComparison counts the verdicts of real comparisons whose answer is known. Run it with -benchtime 1x.
func BenchmarkComparison(b *testing.B) {
	same, _ := calibrate(b, "same", *sameRuns, *baseConfig)
	slower, change := calibrate(b, "slower", *slowerRuns, *slowerConfig)
	if 40*same[compare.Regression] > *sameRuns || 40*same[compare.Pass] < 36**sameRuns {
		b.Errorf("with itself: %v; want at most 1 regression and at least 36 passes in 40", same)
	}
	if slower[compare.Pass] > 0 || 20*slower[compare.Regression] < 18**slowerRuns {
		b.Errorf("with the slower configuration: %v; want no pass and at least 18 regressions in 20", slower)
	}
	if math.Abs(change+0.25) > 0.05 {
		b.Errorf("the slower configuration changed the rate by %+.1f%%: choose one that is nearer to -25%%", 100*change)
	}
}

// calibrate returns the verdicts, and the change over all pairs together, which is NaN without any.
func calibrate(b *testing.B, name string, runs int, config string) (verdicts map[compare.Verdict]int, change float64) {
	verdicts = map[compare.Verdict]int{}
	var base, next []float64
	for run := 1; run <= runs; run++ {
		started := time.Now()
		r := compareOnce(b, config, run)
		took, c := time.Since(started), r.Checks[0]
		verdicts[r.Verdict]++
		base, next = append(base, c.BaseValues...), append(next, c.NewValues...)
		// A benchmark's own log is cut short, and comes only at the end.
		fmt.Fprintf(os.Stderr, "%s %d/%d: %s, %+.1f%%, %d pairs, %.0f s %s\n", name, run, runs, r.Verdict,
			100*changeOf(c.BaseValues, c.NewValues), len(c.BaseValues), took.Seconds(), c.Why)
		if took > calibrationBudget {
			b.Errorf("%s %d took %v, which is more than %v", name, run, took, calibrationBudget)
		}
	}
	change = changeOf(base, next)
	fmt.Fprintf(os.Stderr, "%s: %v, %+.1f%% over %d pairs\n", name, verdicts, 100*change, len(base))
	return verdicts, change
}

func changeOf(base, next []float64) float64 {
	if len(base) == 0 {
		return math.NaN()
	}
	return compare.Typical(next)/compare.Typical(base) - 1
}

func compareOnce(b *testing.B, config string, seed int) (r compare.Result) {
	self, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	args := []string{"compare", "--base-config", *baseConfig, "--new-config", config, "--seed", strconv.Itoa(1000 * seed),
		"--budget", calibrationBudget.String(), "--out", filepath.Join(b.TempDir(), "result"), "-o", "json"}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.Context(), self, append(args, strings.Fields(*compareArgs)...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), actAsLoadgen+"=1"), &stderr
	stdout, runErr := cmd.Output()
	codes := map[compare.Verdict]int{compare.Pass: 0, compare.Regression: 3, compare.Inconclusive: 4}
	if err := json.Unmarshal(stdout, &r); err != nil || cmd.ProcessState.ExitCode() != codes[r.Verdict] {
		b.Fatalf("verdict %q, %v, %v:\n%s", r.Verdict, runErr, err, &stderr)
	}
	return r
}
