package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
)

// repeatedFault is a fault that happened, with its repeat.
type repeatedFault struct {
	result.Fault
	repeat int
}

func faultsOf(s result.Setting) (happened []repeatedFault) {
	for _, cell := range s.Valid {
		for _, f := range cell.Faults {
			if f.Happened {
				happened = append(happened, repeatedFault{f, cell.Repeat})
			}
		}
	}
	return happened
}

func faultNotes(s result.Setting) []string {
	faults := faultsOf(s)
	if len(faults) == 0 {
		return nil
	}
	note := fmt.Sprintf("The figures include %s brought about on purpose.", human.Plural(len(faults), "fault"))
	var slowest *repeatedFault
	never, relisted := 0, 0
	for i, f := range faults {
		switch relisted += f.Relisted; {
		case f.RecoverySeconds == nil:
		case *f.RecoverySeconds == result.Never:
			never++
		case slowest == nil || *f.RecoverySeconds > *slowest.RecoverySeconds:
			slowest = &faults[i]
		}
	}
	if never > 0 {
		note += fmt.Sprintf(" After %s, the backlog never returned to its level while pods arrived.", human.Plural(never, "fault"))
	} else if slowest != nil {
		note += fmt.Sprintf(" The longest recovery took %s (%s).", recovery(*slowest), human.Clean(slowest.Label))
	}
	if relisted > 0 {
		note += fmt.Sprintf(" After fakeapi restarted, the coordinator found %s in a list, and took that as their time.", human.Plural(relisted, "binding"))
	}
	return []string{note}
}

// recoveryTiles has the slowest recovery of the run, if any was measured.
func recoveryTiles(settings []result.Setting) []page.Tile {
	var measured []repeatedFault
	for _, s := range settings {
		measured = append(measured, slices.DeleteFunc(faultsOf(s), func(f repeatedFault) bool { return f.RecoverySeconds == nil })...)
	}
	if len(measured) == 0 {
		return nil
	}
	slowest := slices.MaxFunc(measured, func(a, b repeatedFault) int { return cmp.Compare(*a.RecoverySeconds, *b.RecoverySeconds) })
	return []page.Tile{{Label: "Longest recovery, of " + human.Plural(len(measured), "fault"), Value: recovery(slowest), Detail: "After: " + human.Clean(slowest.Label) + "."}}
}

func recovery(f repeatedFault) string {
	switch {
	case f.RecoverySeconds == nil:
		return absent
	case *f.RecoverySeconds == result.Never:
		return "never"
	}
	return human.Seconds(*f.RecoverySeconds)
}

const faultsTitle = "Faults"

func faultsTable(s result.Setting) block.Table {
	const mostRows = 30
	faults := faultsOf(s)
	caption := "Recovery runs from a fault's end until the backlog is back at its level before. It includes any fault that comes meanwhile. A kill ends when the process is ready again."
	if len(faults) > mostRows {
		caption += fmt.Sprintf(" These are the first %d of %d; each cell's JSON has all.", mostRows, len(faults))
		faults = faults[:mostRows]
	}
	backlog := func(f repeatedFault, pods int) string {
		if f.RecoverySeconds == nil {
			return absent
		}
		return human.Count(pods)
	}
	columns := []block.Column[repeatedFault]{
		block.Words("fault", func(f repeatedFault) string { return f.Label }),
		block.Figures("at", func(f repeatedFault) string { return human.Seconds(f.Start) }),
		block.Figures("lasted", func(f repeatedFault) string {
			if f.End == f.Start {
				return "for good"
			}
			return human.Seconds(f.End - f.Start)
		}),
		block.Figures("backlog before", func(f repeatedFault) string { return backlog(f, f.BacklogBefore) }),
		block.Figures("peak", func(f repeatedFault) string { return backlog(f, f.BacklogPeak) }),
		block.Figures("recovery", recovery),
	}
	if len(s.Valid) > 1 {
		columns = slices.Insert(columns, 0, block.Figures("repeat", func(f repeatedFault) string { return strconv.Itoa(f.repeat + 1) }))
	}
	return block.Tabulate(faultsTitle, caption, columns, faults)
}
