package store

import (
	"errors"
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/keyspace"
)

func TestACursorResumesFromEveryVersion(t *testing.T) {
	s := open(t, freshOptions(t))
	node := keyspace.Key("nodes", "", "node")
	for _, change := range []func(Tx) error{put(key(0), "a"), put(node, ""), put(key(0), "b"), remove(key(0)), put(node, "")} {
		check(t, s.Write(t.Context(), change))
	}
	all := []string{" > a@2", "a@2 > b@4", "b@4 > @5"}
	for version, want := range map[uint64][]string{1: all, 2: all[1:], 3: all[1:], 4: all[2:], 5: nil, 6: nil} {
		var got []string
		for cursor := s.Follow("pods", version); cursor.Version() < s.Version(); {
			events, _, err := cursor.Next(2)
			check(t, err)
			for _, event := range events {
				got = append(got, string(event.Previous)+" > "+string(event.Object))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("after version %d: got %q, want %q", version, got, want)
		}
	}
}

func TestAStuckWatcherExpiresAndHoldsUpNobody(t *testing.T) {
	opts := freshOptions(t)
	opts.WatchBytes = 1000
	s := open(t, opts)
	stuck, brisk, idle := s.Follow("pods", 1), s.Follow("pods", 1), s.Follow("nodes", 1)
	for i := range 20 {
		check(t, s.Write(t.Context(), put(key(i), "content")))
		events, _, err := brisk.Next(10)
		if check(t, err); len(events) != 1 || events[0].Key != key(i) {
			t.Fatalf("got %v, want the creation of %s", events, key(i))
		}
	}
	if _, _, err := stuck.Next(10); !errors.Is(err, ErrExpired) {
		t.Errorf("the stuck watcher got %v, want %v", err, ErrExpired)
	}
	if _, _, err := idle.Next(10); err != nil {
		t.Errorf("the watcher of a quiet resource got %v", err)
	}
	// The oldest version that is still served must come with all that followed it.
	for version := uint64(1); ; version++ {
		if events, _, err := s.Follow("pods", version).Next(20); err == nil {
			if want := s.Version() - version; want == 0 || uint64(len(events)) != want {
				t.Errorf("after version %d: got %d events, want %d", version, len(events), want)
			}
			return
		}
	}
}
