package generator

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// longestSilence is how long a generator goes unheard before the coordinator sends its pods.
	longestSilence = time.Second
	lookInterval   = 10 * time.Millisecond
)

// standing is what the coordinator knows of a generator.
type standing struct {
	heard time.Duration
	// covered is the slot before which all of its share has been sent, by it or for it.
	covered int
}

func (f *Fleet) answer(message *nats.Msg) {
	var p ping
	if json.Unmarshal(message.Data, &p) != nil || p.Index < 0 || p.Index >= len(f.members) {
		return
	}
	f.mu.Lock()
	m := &f.members[p.Index]
	m.heard, f.account.Uncertainty = f.own.Ledger.Now(), max(f.account.Uncertainty, p.Uncertainty)
	for _, s := range p.Steps {
		end := min(s.End, f.order.End)
		for slot := range f.share(p.Index).slots(max(0, s.First), end) {
			f.noteSent(slot, s.At)
		}
		m.covered = max(m.covered, end)
	}
	if p.Joining && f.standIn(p.Index) != nil {
		f.mu.Unlock()
		return // It asks again.
	}
	answer := pong{Order: f.order, Resume: m.covered}
	f.mu.Unlock()
	answer.Now = f.own.Ledger.Now()
	if text, err := json.Marshal(answer); err == nil {
		_ = message.Respond(text) // It asks again.
	}
}

func (f *Fleet) share(index int) Share { return Share{index, len(f.members)} }

func (f *Fleet) noteSent(slot int, at time.Duration) {
	if f.sent[slot] == 0 || at < f.sent[slot] {
		// A better alignment may have set the generator's clock back since the slot fell due.
		f.sent[slot] = max(at, f.own.Ledger.Intended(slot))
	}
}

// Supervise keeps the ledger up with the schedule, and publishes the pods of silent generators, until ctx ends.
func (f *Fleet) Supervise(ctx context.Context) error {
	ticker := time.NewTicker(lookInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if err := f.look(); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *Fleet) look() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.own.Ledger.Now()
	f.advance(now)
	for index, m := range f.members {
		if now-m.heard > longestSilence {
			if err := f.standIn(index); err != nil {
				return err
			}
		}
	}
	return nil
}

// standIn publishes what is due of a share, and neither reported nor seen. A needless copy is harmless.
func (f *Fleet) standIn(index int) error {
	m := &f.members[index]
	slots := slices.DeleteFunc(slices.Collect(f.share(index).slots(m.covered, f.due)), f.own.Ledger.Seen)
	if err := f.own.Carrier.Send(slices.Values(slots)); err != nil {
		return err
	}
	now := f.own.Ledger.Now()
	for _, slot := range slots {
		f.noteSent(slot, now)
	}
	m.covered = max(m.covered, f.due)
	f.account.StoodIn += len(slots)
	return nil
}

func (f *Fleet) allAccountedFor(end int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for index, m := range f.members {
		if f.share(index).from(m.covered) < end {
			return false
		}
	}
	return true
}
