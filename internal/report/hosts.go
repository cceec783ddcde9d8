package report

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

func hostNotes(s result.Setting) []string {
	stoodIn := 0
	for _, cell := range s.Valid {
		if cell.Generators != nil {
			stoodIn += cell.Generators.StoodIn
		}
	}
	if stoodIn == 0 {
		return nil
	}
	return []string{"The coordinator published " + human.Plural(stoodIn, "pod") + " for a generator that was silent. Their latency includes the wait."}
}

// hostFact is a row of the table. Where repeats differ, it has the worst.
type hostFact struct {
	subject, text string
	badness       float64
}

func hostsTable(s result.Setting) block.Table {
	var worst []hostFact
	for _, cell := range s.Valid {
		for _, fact := range hostFacts(cell.Hosts) {
			if i := slices.IndexFunc(worst, func(known hostFact) bool { return known.subject == fact.subject }); i < 0 {
				worst = append(worst, fact)
			} else if fact.badness > worst[i].badness {
				worst[i] = fact
			}
		}
	}
	return block.Tabulate("Hosts", "Each row is from the repeat in which it was worst.", []block.Column[hostFact]{
		block.Words("what", func(fact hostFact) string { return fact.subject }),
		block.Words("measured", func(fact hostFact) string { return fact.text }),
	}, worst)
}

func hostFacts(h result.Hosts) (facts []hostFact) {
	if h.Throttling != nil {
		facts = append(facts, hostFact{"coordinator", throttlingText(h.Throttling), h.Throttling.Share()})
	}
	for _, agent := range h.Agents {
		text := human.Machine(agent.Machine)
		if role := agent.Role; role != nil {
			text = fmt.Sprintf("%s, %s s of CPU, %s, on %s", role.Name, human.Figure(role.CPUSeconds), human.Bytes(role.PeakMemoryBytes), text)
		}
		if agent.Throttling != nil {
			text += "; " + throttlingText(agent.Throttling)
		}
		facts = append(facts, hostFact{"agent " + agent.Name, text, agent.Throttling.Share()})
	}
	for _, service := range h.Services {
		fact := hostFact{"service " + service.Name, human.Figure(service.CPUSeconds) + " s of CPU", service.CPUSeconds}
		if t := service.Throttling; t != nil {
			fact.text, fact.badness = fact.text+"; "+throttlingText(t), t.Share()
		}
		facts = append(facts, fact)
	}
	if g := h.Generators; g != nil {
		facts = append(facts, hostFact{"clocks of " + human.Plural(g.Count, "generator"), "within " + human.Latency(g.ClockUncertaintyMs) + " of the coordinator's", g.ClockUncertaintyMs})
	}
	if sync := h.EtcdSync; sync != nil {
		subject := "etcd's fsync"
		if sync.Source == result.PutProbe {
			subject = "a write to etcd after the storm, network included"
		}
		facts = append(facts, hostFact{subject, human.Latency(sync.MeanMs) + " on average", sync.MeanMs})
	}
	return facts
}

func throttlingText(t *result.Throttling) string {
	return "CPU throttled in " + human.Ratio(t.Share()) + " of its periods"
}
