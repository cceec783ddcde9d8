package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/keyspace"
)

func TestPagesShowEveryEarlierVersionAsItWasListed(t *testing.T) {
	s, random := open(t, freshOptions(t)), rand.New(rand.NewPCG(1, 2))
	wanted := func(_ keyspace.ObjectKey, object []byte) bool { return object[0] != 'c' }
	lists := map[uint64][]Item{}
	for range 120 {
		k := key(random.IntN(40))
		change := put(k, string(rune('a'+random.IntN(3))))
		if s.Get(k) != nil && random.IntN(3) == 0 {
			change = remove(k)
		}
		check(t, s.Write(t.Context(), change))
		items, version := s.List("pods", wanted)
		lists[version] = items
	}
	for version, want := range lists {
		for _, limit := range []int{0, 1, 3, len(want), 1 << 30} {
			var got []Item
			for r := (Range{Version: version, Limit: limit}); ; r.After = got[len(got)-1].Key {
				page, err := s.Page("pods", wanted, r)
				check(t, err)
				got = append(got, page.Items...)
				if page.Version != version || page.More != (len(got) < len(want)) || (page.More && len(page.Items) != limit) {
					t.Fatalf("%+v: got %d items at version %d, more: %t, of %d in all", r, len(page.Items), page.Version, page.More, len(want))
				}
				if !page.More {
					break
				}
			}
			if !slices.EqualFunc(got, want, func(a, b Item) bool { return a.Key == b.Key && bytes.Equal(a.Object, b.Object) }) {
				t.Fatalf("version %d in pages of %d: got %s, want %s", version, limit, got, want)
			}
		}
	}
}

func TestAPageExpiresWithItsEvents(t *testing.T) {
	opts := freshOptions(t)
	opts.WatchBytes = 1000
	s := open(t, opts)
	first := Range{Version: s.Version()}
	for i := range 20 {
		check(t, s.Write(t.Context(), put(key(i), "content")))
	}
	if _, err := s.Page("pods", everything, first); !errors.Is(err, ErrExpired) {
		t.Errorf("got %v, want %v", err, ErrExpired)
	}
	if _, err := s.Page("nodes", everything, first); err != nil {
		t.Errorf("a quiet resource got %v", err)
	}
}
