package progress

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// status is where a run stands.
type status struct {
	cells, finished int
	runStarted      time.Time
	// cellStarted is when the last cell ended, so the time between cells is counted too.
	cellStarted time.Time
	cell        cell
}

type cell struct {
	running      bool
	label, phase string
	pods, done   int
	stormStarted time.Time
	// remaining is 0 unless the schedule has said.
	remaining time.Duration
}

// line describes the running cell in at most width characters. The label gives way first.
func (s status) line(now time.Time, width int) string {
	var details []string
	if s.cell.phase != "" {
		details = append(details, s.cell.phase)
	}
	details = append(details, fmt.Sprintf("%d/%d pods", s.cell.done, s.cell.pods))
	if left, known := s.timeLeft(now); known {
		details = append(details, "ETA "+max(left.Round(time.Second), time.Second).String())
	}
	head, tail := s.position()+" ", strings.Join(details, ", ")
	const separator, shortestLabel = ": ", 4
	if room := width - utf8.RuneCountInString(head+separator+tail); room >= shortestLabel {
		return head + shorten(s.cell.label, room) + separator + tail
	}
	return shorten(head+tail, width)
}

func (s status) outcome(summary string, now time.Time) string {
	return fmt.Sprintf("%s %s: %s (%v)", s.position(), s.cell.label, summary, now.Sub(s.cellStarted).Round(100*time.Millisecond))
}

func (s status) position() string { return fmt.Sprintf("[%d/%d]", s.finished+1, s.cells) }

// timeLeft estimates the rest of the run. The running cell keeps its pace, and
// each later one takes as long as the average finished one.
func (s status) timeLeft(now time.Time) (left time.Duration, known bool) {
	elapsed := now.Sub(s.cellStarted)
	left, paced := s.cell.timeLeft(now)
	typical := elapsed + left
	if s.finished > 0 {
		typical = s.cellStarted.Sub(s.runStarted) / time.Duration(s.finished)
	}
	if !paced {
		left = max(typical-elapsed, 0)
	}
	return left + typical*time.Duration(s.cells-s.finished-1), paced || s.finished > 0
}

func (c cell) timeLeft(now time.Time) (left time.Duration, known bool) {
	if c.remaining > 0 {
		return c.remaining, true
	}
	// The first moments of a storm say little about its pace.
	const shortestSample = time.Second
	storming := now.Sub(c.stormStarted)
	if c.done == 0 || storming < shortestSample {
		return 0, false
	}
	return time.Duration(float64(storming) * float64(max(c.pods-c.done, 0)) / float64(c.done)), true
}

func shorten(text string, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	return string([]rune(text)[:width-1]) + "…"
}
