package reply

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func trafficAnswers(settings []result.Setting) []block.Answer {
	var points []sweep.Point
	var all, models []*result.Traffic
	for _, s := range settings {
		if t := s.Traffic(); t != nil {
			if all = append(all, t); t.Called() {
				points, models = append(points, s.Point), append(models, t)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	a := block.Answer{Topic: "Traffic (a model)"}
	if len(models) == 0 {
		a.Headline = "There would be no calls: no caller was running at the end, and the model takes the final placement."
		return []block.Answer{a}
	}
	byCrossing := func(a, b *result.Traffic) int { return cmp.Compare(a.CrossZone, b.CrossZone) }
	low, high := slices.MinFunc(models, byCrossing), slices.MaxFunc(models, byCrossing)
	_, labels := human.TellApart(points)
	switch {
	case len(models) == 1:
		a.Headline = fmt.Sprintf("%s of the calls would stay on their node, %s cross nodes within a zone, and %s cross zones.",
			human.Portion(low.SameNode), human.Portion(low.SameZone), human.Portion(low.CrossZone))
	case human.Portion(low.CrossZone) == human.Portion(high.CrossZone):
		a.Headline = fmt.Sprintf("In every setting, %s of the calls would cross zones.", human.Portion(low.CrossZone))
	default:
		a.Headline = fmt.Sprintf("From %s of the calls (%s) to %s (%s) would cross zones.",
			human.Portion(low.CrossZone), labels[slices.Index(models, low)], human.Portion(high.CrossZone), labels[slices.Index(models, high)])
	}
	a.Notes = append(strandedCalls(all), addedLatency(models)+"No packets are sent: this follows from the final placement.")
	return []block.Answer{a}
}

// strandedCalls names those that lack an endpoint or a caller in some setting.
func strandedCalls(models []*result.Traffic) (notes []string) {
	for i, call := range models[0].Calls {
		var most float64
		silent := false
		for _, t := range models {
			if i < len(t.Calls) {
				most, silent = max(most, t.Calls[i].NoEndpoint), silent || !t.Calls[i].Called()
			}
		}
		upTo, where := "", ""
		if len(models) > 1 {
			upTo, where = "up to ", " in some setting"
		}
		if most > 0 {
			notes = append(notes, fmt.Sprintf("No endpoint: %s%s of the calls from %s to %s would fail.", upTo, human.Portion(most), call.From, call.To))
		}
		if silent {
			notes = append(notes, fmt.Sprintf("No pod of %s was running at the end%s, so its calls to %s are left out.", call.From, where, call.To))
		}
	}
	return firstNotes(notes)
}

func addedLatency(models []*result.Traffic) (sentence string) {
	var plain, meshed []float64
	for _, t := range models {
		for _, added := range t.Added {
			if plain = append(plain, added.MeanMs); added.WithSidecarMs != nil {
				meshed = append(meshed, *added.WithSidecarMs)
			}
		}
	}
	span := func(ms []float64) string {
		return human.Span(human.Latency(slices.Min(ms)), human.Latency(slices.Max(ms)))
	}
	if plain == nil {
		return ""
	}
	if sentence = "At the costs that the profile assumes, the network would add " + span(plain) + " to a call"; meshed != nil {
		sentence += ", or " + span(meshed) + " with sidecars"
	}
	return sentence + ". "
}
