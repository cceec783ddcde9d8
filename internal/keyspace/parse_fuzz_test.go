package keyspace_test

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/keyspace"
)

// FuzzHead holds that a head that is read has a known format, and is written back as the same.
func FuzzHead(f *testing.F) {
	f.Add(keyspace.Head{Format: 1, Epoch: 2, Serial: 3, Version: 1<<64 - 1}.String())
	f.Add(`{"format":2}`)
	f.Fuzz(func(t *testing.T, text string) {
		head, err := keyspace.ParseHead([]byte(text))
		if err != nil {
			return
		}
		if again, err := keyspace.ParseHead([]byte(head.String())); err != nil || again != head || head.Format < 1 || head.Format > keyspace.FormatVersion {
			t.Errorf("%v became %v, %v", head, again, err)
		}
	})
}

// FuzzKey holds that a key splits into what it was made of.
func FuzzKey(f *testing.F) {
	f.Add("pods", "shop", "web")
	f.Add("nodes", "", "a.b")
	f.Fuzz(func(t *testing.T, resource, namespace, name string) {
		keyspace.ObjectKey(name).Split()
		if strings.Contains(resource+namespace+name, "/") {
			return
		}
		if r, in, n := keyspace.Key(resource, namespace, name).Split(); r != resource || in != namespace || n != name {
			t.Errorf("got %q, %q and %q", r, in, n)
		}
	})
}
