package reply

import (
	"encoding/json"
	"io"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/sweep"
)

type tuningDocument struct {
	Limits struct {
		P99Ms   float64            `json:"p99Ms,omitempty"`
		Quality map[string]float64 `json:"quality"`
	} `json:"limits"`
	Recommendations []adviceDocument `json:"recommendations"`
	Gaps            []string         `json:"gaps,omitempty"`
}

type adviceDocument struct {
	Scheduler string `json:"scheduler"`
	Config    string `json:"config,omitempty"`
	Nodes     int    `json:"nodes"`
	Workers   int    `json:"workers"`
	sweep.Race
	Fullness           int               `json:"fullness,omitempty"`
	AboutKubeScheduler bool              `json:"aboutKubeScheduler"`
	Verdict            recommend.Verdict `json:"verdict"`
	Doubt              recommend.Doubt   `json:"doubt,omitempty"`
	Percentage         *int              `json:"percentageOfNodesToScore"`
	Current            int               `json:"current"`
	P99Rate            sweep.Rate        `json:"p99Rate,omitempty"`
	Headline           string            `json:"headline"`
	Notes              []string          `json:"notes,omitempty"`
	Commands           []string          `json:"commands,omitempty"`
	Snippet            string            `json:"snippet,omitempty"`
	Options            []optionDocument  `json:"options"`
}

type optionDocument struct {
	Percentage    int                          `json:"percentageOfNodesToScore"`
	Alike         []int                        `json:"alike,omitempty"`
	NodesSought   int                          `json:"nodesSought"`
	Limits        recommend.Standing           `json:"limits"`
	Why           []string                     `json:"why,omitempty"`
	PodsPerSecond float64                      `json:"podsPerSecond,omitempty"`
	Unheld        float64                      `json:"measuredPodsPerSecond,omitempty"`
	Speedup       *estimateDocument            `json:"speedup,omitempty"`
	P99Ms         *float64                     `json:"p99Ms,omitempty"`
	Worse         map[string]*estimateDocument `json:"worseThanAt100,omitempty"`
}

// estimateDocument lacks its bounds while they are infinite.
type estimateDocument struct {
	Estimate float64  `json:"estimate"`
	Low      *float64 `json:"low,omitempty"`
	High     *float64 `json:"high,omitempty"`
}

func estimateOf(i *stats.Interval) *estimateDocument {
	switch {
	case i == nil:
		return nil
	case !i.Bounded():
		return &estimateDocument{Estimate: i.Estimate}
	}
	return &estimateDocument{i.Estimate, &i.Low, &i.High}
}

func writeTuningJSON(w io.Writer, t tuning) error {
	doc := tuningDocument{Recommendations: []adviceDocument{}, Gaps: t.gaps()}
	doc.Limits.P99Ms, doc.Limits.Quality = t.limits.P99Ms, map[string]float64{}
	for _, allowance := range t.limits.Quality {
		doc.Limits.Quality[allowance.Metric.Name] = allowance.Share
	}
	for _, a := range t.advice {
		snippet, err := t.snippet(a)
		if err != nil {
			return err
		}
		d := adviceDocument{Scheduler: a.Scheduler, Config: a.Config, Nodes: a.Nodes, Workers: a.Workers, Race: a.Race, Fullness: a.Fullness,
			AboutKubeScheduler: t.isKubeScheduler(a), Verdict: a.Verdict, Doubt: a.Doubt, Current: a.CurrentPercentage, P99Rate: a.P99Rate,
			Headline: t.headline(a), Notes: t.notes(a), Commands: t.commands(a), Snippet: snippet}
		if a.Choice != nil {
			d.Percentage = &a.Choice.Percentage
		}
		for _, o := range a.Options {
			worse := map[string]*estimateDocument{}
			for i, interval := range o.Worse {
				worse[t.limits.Quality[i].Metric.Name] = estimateOf(interval)
			}
			d.Options = append(d.Options, optionDocument{o.Percentage, o.Alike, o.NodesSought, o.Standing, o.Why, o.PodsPerSecond, o.Unheld, estimateOf(o.Speedup), o.P99Ms, worse})
		}
		doc.Recommendations = append(doc.Recommendations, d)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(doc)
}
