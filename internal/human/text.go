package human

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Clean makes one line of text from a result folder, without the characters
// that a terminal would obey or XML refuse.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(strings.Fields(text), " "))
}

// Wrap breaks text between words into lines that fit. A word too long to fit gets its own line.
func Wrap(text string, fits func(line string) bool) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && fits(lines[last]+" "+word) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Sentence joins clauses with semicolons, and ends them with one full stop.
func Sentence(clauses ...string) string {
	trimmed := make([]string, len(clauses))
	for i, clause := range clauses {
		trimmed[i] = strings.TrimRight(clause, ". \n")
	}
	return strings.Join(trimmed, "; ") + "."
}

// Percentage names a value of percentageOfNodesToScore, where 0 means the adaptive default.
func Percentage(percentage int) string {
	if percentage == 0 {
		return "default"
	}
	return fmt.Sprintf("%d%%", percentage)
}

// Rate names an arrival rate.
func Rate(rate sweep.Rate) string {
	if rate == sweep.Max {
		return "rate max"
	}
	return Exact(float64(rate)) + " pods/s offered"
}

// Scheduler names a point's scheduler, with its configuration, its workers where it can have several, and its conditions.
func Scheduler(point sweep.Point) string {
	var details []string
	if point.Config != "" {
		details = append(details, Clean(point.Config))
	}
	if point.Scheduler == sweep.Schedworker || point.Workers > 1 {
		details = append(details, Plural(point.Workers, "worker"))
	}
	if details = append(details, point.Conditions()...); len(details) == 0 {
		return Clean(point.Scheduler)
	}
	return fmt.Sprintf("%s (%s)", Clean(point.Scheduler), strings.Join(details, ", "))
}

// Machine names a host by its cores and processor.
func Machine(machine result.Machine) string {
	processor := machine.CPU
	if processor == "" {
		processor = machine.OS + "/" + machine.Arch
	}
	processor = strings.NewReplacer("(R)", "", "(TM)", "").Replace(processor)
	return Plural(machine.Cores, "core") + ", " + Clean(processor)
}
