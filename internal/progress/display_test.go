package progress

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"
)

// transcript is a writer that a test may read while the display runs.
type transcript struct {
	mu   sync.Mutex
	text string
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text += string(p)
	return len(p), nil
}

// visible returns what a terminal would show.
func (t *transcript) visible() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var shown string
	for line := range strings.Lines(t.text) {
		drafts := strings.Split(line, eraseLine)
		shown += drafts[len(drafts)-1]
	}
	return shown
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestALogGetsHeartbeatsOnlyForLongCells(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out transcript
		d := New(&out)
		d.Expect(2)
		d.Begin("small", 10)
		pass(10 * time.Second)
		d.End("900 pods/s")
		d.Begin("large", 400)
		d.Phase("measuring")
		d.Advance(100)
		pass(20 * time.Second)
		d.Advance(300)
		pass(20 * time.Second)
		d.End("10 pods/s")
		pass(time.Minute)
		d.Close()

		const want = `[1/2] small: 900 pods/s (10s)
[2/2] large: measuring, 100/400 pods, ETA 45s
[2/2] large: measuring, 300/400 pods, ETA 10s
[2/2] large: 10 pods/s (40s)
`
		if out.text != want {
			t.Errorf("got %q, want %q", out.text, want)
		}
	})
}

func TestATerminalKeepsOneLiveLineUnderTheFinishedCells(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out transcript
		d := start(&terminal{out: &out, width: func() int { return 50 }})
		d.Expect(3)
		expect := func(want string) {
			t.Helper()
			if got := out.visible(); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		d.Begin("first", 100)
		d.Phase("starting")
		pass(time.Second)
		expect("[1/3] first: starting, 0/100 pods")

		d.Phase("measuring")
		d.Advance(50)
		pass(2 * time.Second)
		// Two seconds are left of this cell, which makes five for each.
		expect("[1/3] first: measuring, 50/100 pods, ETA 12s")

		pass(7 * time.Second)
		d.End("fine")
		d.Begin("the second cell, whose label is long", 100)
		pass(4 * time.Second)
		expect("[1/3] first: fine (10s)\n[2/3] the second cell, whos…: 0/100 pods, ETA 16s")

		d.Close()
		d.Close()
		expect("[1/3] first: fine (10s)\n")
	})
}

func TestASlowStartOfAScheduleDoesNotSetTheEstimate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out transcript
		d := New(&out)
		d.Expect(1)
		d.Begin("trace", 8000)
		d.Advance(8)
		d.Remaining(40 * time.Second)
		pass(20 * time.Second)
		d.Close()
		if want := "[1/1] trace: 8/8000 pods, ETA 40s\n"; out.text != want {
			t.Errorf("got %q, want %q", out.text, want)
		}
	})
}

func TestTheLiveLineFitsAnyWidth(t *testing.T) {
	s := status{cells: 12, cell: cell{label: "5000 nœuds, 10%, rate max", phase: "warming up", pods: 50_000}}
	for width := range 80 {
		line := s.line(time.Time{}, width)
		if !utf8.ValidString(line) || utf8.RuneCountInString(line) > width {
			t.Errorf("%q does not fit %d columns", line, width)
		}
		if width >= len("[1/12] warming up, 0/50000 pods") && !strings.HasSuffix(line, "0/50000 pods") {
			t.Errorf("%q gives up more than its label for %d columns", line, width)
		}
	}
}

func TestABlockedWriterDoesNotHoldUpTheCell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, w := io.Pipe()
		d := New(w)
		d.Expect(1)
		d.Begin("cell", 10)
		pass(2 * heartbeat)

		d.Phase("measuring")
		d.Advance(5)
		go func() {
			pass(2 * heartbeat)
			d.Close()
			w.Close()
		}()
		if text, _ := io.ReadAll(unread); !strings.Contains(string(text), "measuring, 5/10 pods") {
			t.Errorf("got %q", text)
		}
	})
}

func TestAFileIsNotATerminal(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if screen, plain := screenFor(file).(*log); !plain {
		t.Errorf("got %T", screen)
	}
}
