package parity

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/podstorm/podstorm/internal/parity/draw"
	"github.com/podstorm/podstorm/internal/parity/trial"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/testpeer"
)

var (
	firstSeed = flag.Uint64("parity.seed", 7, "the seed of TestLive's first case")
	caseCount = flag.Uint64("parity.cases", 2, "how many cases of 60 verdicts TestLive runs")
	keep      = flag.String("parity.keep", "", "a directory where TestLive saves recordings, and uses those it finds")
)

// thorough is the number of cases from which a run must exercise everything.
const thorough = 40

func TestRecorded(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.json.zst")
	must(t, err)
	seen := newTally()
	for _, path := range paths {
		c, err := trial.Load(path)
		must(t, err)
		compare(t, c, seen)
	}
	seen.report(t)
	seen.demandAll(t)
}

func TestLive(t *testing.T) {
	var stack *realstack.Cluster
	seen := newTally()
	for seed := *firstSeed; seed < *firstSeed+*caseCount; seed++ {
		c := kept(t, seed)
		if c == nil {
			if stack == nil {
				testpeer.Find(t, "kube-scheduler")
				stack = realstack.Start(t)
			}
			c = draw.Case(seed)
			trial.Record(t, stack, c)
			if *keep != "" {
				must(t, os.MkdirAll(*keep, 0o755))
				must(t, c.Save(keptPath(seed)))
			}
		}
		compare(t, c, seen)
	}
	seen.report(t)
	if *caseCount >= thorough {
		seen.demandAll(t)
	}
}

func keptPath(seed uint64) string { return filepath.Join(*keep, fmt.Sprintf("%d.json.zst", seed)) }

func kept(t *testing.T, seed uint64) *trial.Case {
	if *keep == "" {
		return nil
	}
	c, err := trial.Load(keptPath(seed))
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
