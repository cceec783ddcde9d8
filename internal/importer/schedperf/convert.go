package schedperf

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// converter plays a workload's ops, in order, into a profile.
type converter struct {
	file     *File
	report   *yamldoc.Report
	entry    entry
	workload workload
	budget   budget

	profile profile.Profile
	notes   []string
	origins origins
	// index is the op's number, as upstream counts: each set of createPodSets is an op.
	index int
	// templates has the name of each, by its content.
	templates map[string]string
	poolNames map[string]bool
	batches   []*batch
	// copies differ only by a number from objects of the profile. They join it after its check, which they would only slow.
	copies []apikinds.Object
	// churnedPods are those that churn makes copies of.
	churnedPods []*corev1.Pod
	// runs counts those of all batches.
	runs int
	measurement
}

type opFunc func(c *converter, at yamldoc.Value) error

var opcodes = map[string]opFunc{
	"createNodes":            decoded((*converter).createNodes),
	"createNamespaces":       decoded((*converter).createNamespaces),
	"createPods":             decoded((*converter).createPods),
	"createPodSets":          decoded((*converter).createPodSets),
	"createAny":              decoded((*converter).createAny),
	"deletePods":             decoded((*converter).deletePods),
	"churn":                  decoded((*converter).churn),
	"barrier":                decoded((*converter).barrier),
	"sleep":                  decoded((*converter).sleep),
	"startCollectingMetrics": decoded((*converter).startMetrics),
	"stopCollectingMetrics":  decoded((*converter).stopMetrics),
}

func decoded[T any](play func(*converter, yamldoc.Value, T) error) opFunc {
	return func(c *converter, at yamldoc.Value) error {
		var op T
		if err := c.decode(at, &op); err != nil {
			return err
		}
		return play(c, at, op)
	}
}

func (c *converter) decode(at yamldoc.Value, into any) error {
	at.Decode(into)
	return c.report.Err()
}

func convert(f *File, report *yamldoc.Report, e entry) (importer.Draft, error) {
	c := &converter{file: f, report: report, entry: e, budget: f.budget, origins: origins{}, templates: map[string]string{}, poolNames: map[string]bool{}}
	c.profile.Description = "scheduler_perf's " + e.name
	c.profile.Templates = map[string]*corev1.Pod{}
	if err := c.play(); err != nil {
		return importer.Draft{}, err
	}
	draft := importer.Draft{Profile: &c.profile, Notes: c.notes, Source: fmt.Sprintf("Imported from the scheduler_perf workload %s in %s.", e.name, f.path)}
	err := draft.Check()
	if errors.Is(err, importer.ErrUnusable) {
		err = c.origins.blame(err, e.workload)
	}
	c.profile.Objects = append(c.profile.Objects, c.copies...)
	return draft, err
}

func (c *converter) play() error {
	var written testCase
	c.entry.testCase.Decode(&written)
	if err := c.decode(c.entry.workload, &c.workload); err != nil {
		return err
	}
	ops := written.WorkloadTemplate
	if len(ops) == 0 || len(ops) > maxEntries {
		return refuse(c.entry.testCase.Key("workloadTemplate"), "workloadTemplate has %d ops: give it 1 to %d", len(ops), maxEntries)
	}
	// An opcode that is not supported explains more than whatever an earlier op would trip over.
	for _, at := range ops {
		if code := field(at, "opcode"); opcodes[code.Text()] == nil {
			return refuse(code, "the opcode %q is not supported: an import takes %s", code.Text(), strings.Join(slices.Sorted(maps.Keys(opcodes)), ", "))
		}
	}
	for _, at := range ops {
		if err := opcodes[field(at, "opcode").Text()](c, at); err != nil {
			return err
		}
		c.index++
	}
	if !slices.ContainsFunc(c.profile.Cluster.Pools, func(pool profile.Pool) bool { return pool.Nodes > 0 }) {
		return refuse(ops[0], "no nodes are created before the first pods, and a cell starts with its cluster: put a createNodes first")
	}
	if err := c.finishStorm(); err != nil {
		return err
	}
	if err := c.noteUnusedParams(); err != nil {
		return err
	}
	return c.settings(written)
}

func (c *converter) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

func (c *converter) addStep(at yamldoc.Value, step profile.Step) {
	c.origins.op(at, "prepare[%d]", len(c.profile.Prepare))
	c.profile.Prepare = append(c.profile.Prepare, step)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// freeName makes a name for a pool, template or workload from a file's.
func freeName[T any](stem string, taken map[string]T) string {
	const longest = 44
	base := notInName.ReplaceAllString(strings.ToLower(stem), "-")
	if base = strings.Trim(base[:min(len(base), longest)], "-"); base == "" {
		base = "unnamed"
	}
	for n, name := 2, base; ; n, name = n+1, fmt.Sprintf("%s-%d", base, n) {
		if _, found := taken[name]; !found {
			return name
		}
	}
}
