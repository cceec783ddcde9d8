package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
)

func TestFaultsShowTheirRecoveryOrItsLack(t *testing.T) {
	s := result.Setting{Valid: []result.Cell{{Faults: []result.Fault{
		{Label: "kill fakeapi", Happened: true, Start: 1, End: 3, RecoverySeconds: new(0.25), Relisted: 7},
		{Label: "kill scheduler 1", Happened: true, Start: 5, End: 5, RecoverySeconds: new(result.Never)},
		{Label: "too late"},
	}}}}
	got := fmt.Sprint(faultsTable(s).Rows, faultNotes(s), recoveryTiles([]result.Setting{s}))
	for _, want := range []string{"2.00 s", "0.25 s", "for good", "include 2 faults", "After 1 fault, the backlog never", "7 bindings", "of 2 faults never After: kill scheduler 1"} {
		if !strings.Contains(got, want) || strings.Contains(got, "too late") {
			t.Errorf("want %q, and only faults that happened, in %s", want, got)
		}
	}
}
