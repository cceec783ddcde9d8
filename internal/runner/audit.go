package runner

import (
	"context"
	"iter"

	eventsv1 "k8s.io/api/events/v1"

	"github.com/podstorm/podstorm/internal/audit"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
	"github.com/podstorm/podstorm/internal/sweep"
)

// audit judges the cell by its history.
func (c *cellRun) audit(ctx context.Context, cutShort bool) {
	c.display.Phase("auditing")
	c.cell.RelateConflicts(c.cell.Pods.Bound + c.otherPods())
	evidence, err := c.cluster.Evidence(ctx)
	if err != nil {
		c.invalidate("there is no audit: %v", err)
		return
	}
	cluster, unchecked := c.plannedCluster(), c.Profile.Unchecked(c.cell.Point)
	observeQuality, recordQuality := c.judgeQuality()
	observeTraffic, recordTraffic := c.modelTraffic()
	evidence.History = observed(evidence.History, cluster.tickOff, c.countEvent, observeQuality, observeTraffic)
	evidence.Offered, evidence.CutShort = c.offers, cutShort
	evidence.Checked = c.cell.Scheduler == sweep.Schedworker && !c.cell.Unchecked
	evidence.Placed = func(namespace, name string) bool { return cluster.has(keyspace.Key("pods", namespace, name)) }
	evidence.Unchecked = func(schedulerName string) audit.Unchecked {
		if c.Server != nil {
			schedulerName = c.Server.NameInProfile(schedulerName)
		}
		off := unchecked(schedulerName)
		return audit.Unchecked{Filters: off.Filters, Resources: off.IgnoredResources, ResourceGroups: off.IgnoredResourceGroups}
	}
	c.addMoves(&evidence)
	report, err := audit.Check(evidence)
	if err != nil {
		c.invalidate("there is no audit: %v", err)
		return
	}
	recordQuality()
	recordTraffic()
	if missing := cluster.missing(); missing > 0 {
		c.invalidate("%d of the cluster's objects were never created", missing)
	}
	c.cell.Violations, c.cell.Preempted = report.Violations, report.Preempted
	for _, finding := range report.Findings {
		c.cell.Findings = append(c.cell.Findings, finding.String())
	}
	if (c.Profile.Scheduler.Events || c.runsKubeScheduler()) && c.scheduledEvents < (c.ledger.Tally().Bound+c.otherPods())*9/10 {
		c.cell.Warnings = append(c.cell.Warnings, "over a tenth of the events were unwritten when the storm ended, so the figures understate their cost")
	}
	if report.Violations > 0 && (!c.cell.ExpectsViolations() || report.Races < report.Violations) {
		c.invalidate("the audit found %d violations", report.Violations)
	}
}

func observed(history iter.Seq2[journal.Change, error], observers ...func(journal.Change)) iter.Seq2[journal.Change, error] {
	return func(yield func(journal.Change, error) bool) {
		for change, err := range history {
			for _, observe := range observers {
				observe(change)
			}
			if !yield(change, err) {
				return
			}
		}
	}
}

var eventReason = protofield.In[eventsv1.Event]("reason")

func (c *cellRun) countEvent(change journal.Change) {
	if change.Op == journal.Created && change.Key.Resource() == "events" {
		c.cell.Events++
		if string(eventReason.Bytes(change.Object)) == "Scheduled" {
			c.scheduledEvents++
		}
	}
}

func (c *cellRun) offers(yield func(audit.Offer) bool) {
	for slot, node := range c.ledger.Offered() {
		pod := c.scenario.Storm.Pod(slot)
		if !yield(audit.Offer{Namespace: pod.Namespace, Name: pod.Name, SeenOn: node}) {
			return
		}
	}
}

// checklist says of each object that should stand before the storm whether the history shows it.
type checklist map[keyspace.ObjectKey]bool

func (c *cellRun) plannedCluster() checklist {
	list := checklist{}
	for _, batch := range c.scenario.Batches() {
		for _, object := range batch.Objects {
			list[keyspace.Key(batch.Plural, object.GetNamespace(), object.GetName())] = false
		}
	}
	return list
}

func (l checklist) has(key keyspace.ObjectKey) bool {
	_, planned := l[key]
	return planned
}

func (l checklist) tickOff(change journal.Change) {
	if change.Op == journal.Created && l.has(change.Key) {
		l[change.Key] = true
	}
}

func (l checklist) missing() (count int) {
	for _, created := range l {
		if !created {
			count++
		}
	}
	return count
}
