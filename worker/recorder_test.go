package worker

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestAFullBacklogDropsEventsAndSaysHowMany(t *testing.T) {
	var log strings.Builder
	r := newRecorder(nil, slog.New(slog.NewTextHandler(&log, nil)))
	for range maxWaitingEvents + 7 {
		r.record(notice{})
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r.warn(ended)
	for _, want := range []string{`not keeping up" events=7 `, `before they were written" events=100000`} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("no %q in %q", want, log.String())
		}
	}
}

func TestASeriesIsWrittenAtItsFirstRepeatNowAndThenAndAtItsEnd(t *testing.T) {
	r, start := repeats{}, time.Unix(0, 0)
	var events int
	var counts []int32
	for minute := range 60 {
		now := start.Add(time.Duration(minute) * time.Minute)
		due := r.sweep(now)
		if minute < 40 {
			fresh, more := r.fold([]notice{{reason: reasonFailed, detail: "full", at: now}})
			events, due = events+len(fresh), append(due, more...)
		}
		for _, s := range due {
			counts = append(counts, s.count)
		}
	}
	if want := []int32{2, 32, 40}; events != 1 || !slices.Equal(counts, want) || len(r) != 0 {
		t.Errorf("%d events with counts %v, %d remembered; want 1 with %v, and none", events, counts, len(r), want)
	}
}

func TestAnotherMessageOrVersionStartsANewEvent(t *testing.T) {
	fresh, _ := repeats{}.fold([]notice{
		{reason: reasonFailed, detail: "full"},
		{reason: reasonFailed, detail: "tainted"},
		{reason: reasonFailed, detail: "tainted", pod: podRef{version: "2"}},
	})
	if len(fresh) != 3 {
		t.Errorf("got %d events; want 3", len(fresh))
	}
}

func TestALongNoteIsCutToTheServersLimit(t *testing.T) {
	note := notice{reason: reasonFailed, detail: "x" + strings.Repeat("é", maxNote)}.event("host").Note
	if len(note) > maxNote || !strings.HasSuffix(note, "é ...") || !utf8.ValidString(note) {
		t.Errorf("got %d bytes: %q", len(note), note)
	}
}
