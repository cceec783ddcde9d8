package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/pause"
)

// settle lets bound pods start, and gives unschedulable ones the time for another attempt, until nothing changes any more.
func (c *cellRun) settle(ctx context.Context) error {
	const quiet = time.Second
	timeout, outage := c.scenario.Storm.Timeout(), c.longestOutage()
	placedPodsEnd := slices.ContainsFunc(c.scenario.Placed, func(pod *corev1.Pod) bool {
		return metav1.HasAnnotation(pod.ObjectMeta, apiext.LifetimeAnnotation)
	})
	awaited := "ended or was bound"
	if c.scenario.Storm.Replays() {
		awaited = "was bound"
	}
	for before, changed := (measure.Tally{}), time.Now(); ; {
		tally := c.ledger.Tally()
		progress := tally
		// A trace's pods may go on ending for hours, and one that fits nowhere would hold the cell that long.
		if c.scenario.Storm.Replays() {
			progress.Mortal = 0
		}
		if progress != before {
			before, changed = progress, time.Now()
		}
		leaving := len(c.ledger.Leaving(1)) > 0
		starting := tally.Starting - c.strandedPods()
		roomIsComing := tally.Mortal > 0 || placedPodsEnd
		switch still := time.Since(changed) - outage; {
		// A pod that has preempted others is in flight again.
		case tally.InFlight() > 0:
		case leaving && still > timeout:
			return fmt.Errorf("pods were still due to leave %v (load.timeout) after the last was bound: lower the rate", timeout)
		case leaving:
		case starting > 0 && still > timeout:
			return fmt.Errorf("no pod started for %v (load.timeout) while %d were bound and yet to run: raise it above the longest pull and start", timeout, starting)
		case starting > 0:
		case tally.Unschedulable == 0, !roomIsComing && still >= quiet:
			return nil
		case still > max(timeout, quiet):
			c.cell.Warnings = append(c.cell.Warnings, fmt.Sprintf("no pod %s for %v (load.timeout), so the cell ended while pods waited for room that may still have come", awaited, timeout))
			return nil
		}
		if err := pause.For(ctx, lookInterval); err != nil {
			return err
		}
	}
}
