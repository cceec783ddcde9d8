package progress

import (
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"golang.org/x/term"
)

// screen is where progress goes. Write errors are ignored: a run is worth more than its progress.
type screen interface {
	// show offers the running cell's status, several times a second.
	show(s status, now time.Time)
	// keep writes a line that stays.
	keep(line string)
	// clear removes whatever was not meant to stay.
	clear()
}

func screenFor(w io.Writer) screen {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return &log{out: w}
	}
	return &terminal{out: w, width: func() int {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
		return 80
	}}
}

const eraseLine = "\r\x1b[K"

// terminal redraws one line in place.
type terminal struct {
	out io.Writer
	// width is asked for each line, since the window may be resized.
	width func() int
	live  string
}

func (t *terminal) show(s status, now time.Time) {
	// Some terminals wrap as soon as the last column is written.
	t.draw(s.line(now, t.width()-1))
}

func (t *terminal) keep(line string) {
	t.live = ""
	fmt.Fprintln(t.out, eraseLine+line)
}

func (t *terminal) clear() { t.draw("") }

func (t *terminal) draw(line string) {
	if line != t.live {
		t.live = line
		fmt.Fprint(t.out, eraseLine+line)
	}
}

// heartbeat is the longest that a log stays silent during a cell.
const heartbeat = 15 * time.Second

// log only ever appends, and uses no control codes.
type log struct {
	out      io.Writer
	lastBeat time.Time
}

func (l *log) show(s status, now time.Time) {
	if min(now.Sub(s.cellStarted), now.Sub(l.lastBeat)) >= heartbeat {
		l.lastBeat = now
		l.keep(s.line(now, math.MaxInt))
	}
}

func (l *log) keep(line string) { fmt.Fprintln(l.out, line) }

func (*log) clear() {}
