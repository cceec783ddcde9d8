package human

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/sweep"
)

// Scoring names a value of percentageOfNodesToScore where no heading says what it is.
func Scoring(percentage int) string {
	if percentage == 0 {
		return "default percentage"
	}
	return "scoring " + Percentage(percentage)
}

// TellApart returns the scheduler, size and conditions that points have in common, and for each what is left to say of it.
func TellApart(points []sweep.Point) (common, labels []string) {
	if len(points) == 0 {
		return nil, nil
	}
	var workersVary, rateVaries, repeatVaries bool
	for _, p := range points {
		workersVary, rateVaries, repeatVaries = workersVary || p.Workers != points[0].Workers, rateVaries || p.Rate != points[0].Rate, repeatVaries || p.Repeat != points[0].Repeat
	}
	facts, having := make([][]string, len(points)), map[string]int{}
	for i, p := range points {
		facts[i] = append([]string{Clean(strings.TrimSpace(p.Scheduler + " " + p.Config)), Plural(p.Nodes, "node")}, p.Conditions()...)
		add := func(wanted bool, fact string) {
			if wanted {
				facts[i] = append(facts[i], fact)
			}
		}
		add(p.Percentage != 0, Scoring(p.Percentage))
		add(workersVary, Plural(p.Workers, "worker"))
		add(rateVaries, Rate(p.Rate))
		add(repeatVaries, "repeat "+strconv.Itoa(p.Repeat+1))
		for _, fact := range facts[i] {
			having[fact]++
		}
	}
	shared := func(fact string) bool { return having[fact] == len(points) }
	for _, own := range facts {
		labels = append(labels, cmp.Or(strings.Join(slices.DeleteFunc(slices.Clone(own), shared), ", "), "defaults"))
	}
	return slices.DeleteFunc(facts[0], func(fact string) bool { return !shared(fact) }), labels
}
