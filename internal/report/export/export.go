package export

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// status is what became of a planned cell.
type status string

const (
	valid   status = "valid"
	invalid status = "invalid"
	missing status = "missing"
	damaged status = "damaged"
)

// entry is a planned cell. One that is missing or damaged has only its Point.
type entry struct {
	result.Cell
	status status
}

func entries(f *result.Folder) []entry {
	known := map[sweep.Point]entry{}
	for _, point := range f.Missing {
		known[point] = entry{result.Cell{Point: point}, missing}
	}
	for _, cell := range f.Cells {
		known[cell.Point] = entry{cell, map[bool]status{true: valid, false: invalid}[cell.Valid]}
	}
	all := make([]entry, len(f.Run.Planned))
	for i, point := range f.Run.Planned {
		if all[i] = known[point]; all[i].status == "" {
			all[i] = entry{result.Cell{Point: point}, damaged}
		}
	}
	return all
}

// why explains any status but valid.
func (e entry) why() []string {
	switch e.status {
	case missing:
		return []string{"the run was interrupted or is still going"}
	case damaged:
		return []string{"its files cannot be read"}
	default:
		return e.InvalidBecause
	}
}

// label is one axis of a point.
type label struct{ name, value string }

// labels has the same names for every point, with an empty value where an axis is not used.
func labels(run result.Run, p sweep.Point) []label {
	conditions := p.ConditionsSlug()
	return []label{
		{"profile", human.Clean(run.Profile)}, {"scheduler", human.Clean(p.Scheduler)}, {"config", human.Clean(p.Config)},
		{"nodes", strconv.Itoa(p.Nodes)}, {"percentage", strconv.Itoa(p.Percentage)}, {"workers", strconv.Itoa(p.Workers)},
		{"conditions", conditions[min(1, len(conditions)):]}, {"rate", p.Rate.String()},
	}
}

func usedLabels(run result.Run, p sweep.Point) []label {
	return slices.DeleteFunc(labels(run, p), func(l label) bool { return l.value == "" })
}

// omissions tells the user what a format without a place for caveats had to leave out.
type omissions []string

func omissionsOf(f *result.Folder) (o omissions) {
	for _, e := range entries(f) {
		if e.status != valid {
			o = append(o, fmt.Sprintf("%s, which is %s", human.Clean(e.ID()), e.status))
		}
	}
	return o
}

// admits reports whether a reading can stand as a bare number, and records why not if it has a value.
func (o *omissions) admits(m metric.Metric, p sweep.Point, r metric.Reading) bool {
	var why string
	switch {
	case !r.HasValue():
		return false
	case r.State == metric.PodsUnbound:
		why = fmt.Sprintf("the %s figures of %s: pods were left unbound", m.Kind, human.Clean(p.Label()))
	case r.Value == result.Never:
		why = fmt.Sprintf("%s of %s: it falls among pods that never got there", m.Name, human.Clean(p.Label()))
	default:
		return true
	}
	if !slices.Contains(*o, why) {
		*o = append(*o, why)
	}
	return false
}

// number keeps nine digits, which is more than any figure has and fewer than show rounding noise.
func number(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 9, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
