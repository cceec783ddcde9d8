package keyspace_test

import (
	"testing"

	"github.com/podstorm/podstorm/internal/keyspace"
)

// Clusters that are already stored depend on these.
func TestLayout(t *testing.T) {
	prefix := keyspace.NewPrefix("/run")
	for _, c := range []struct{ got, want string }{
		{prefix.Head(), "/run/head"},
		{keyspace.NewPrefix("/run/").Slots(), "/run/slots/"},
		{prefix.Objects() + string(keyspace.Key("nodes", "", "a")), "/run/objects/nodes//a"},
		{prefix.JournalRecord(255), "/run/journal/00000000000000ff"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestAKeySplitsIntoItsParts(t *testing.T) {
	for _, want := range [][3]string{{"pods", "default", "a"}, {"nodes", "", "b"}} {
		key := keyspace.Key(want[0], want[1], want[2])
		if resource, namespace, name := key.Split(); [3]string{resource, namespace, name} != want || key.Resource() != resource {
			t.Errorf("%s splits into %q, %q and %q", key, resource, namespace, name)
		}
	}
}

func TestAHeadParsesToItself(t *testing.T) {
	want := keyspace.Head{Format: keyspace.FormatVersion, Epoch: 2, Serial: 3, Version: 1 << 63}
	if got, err := keyspace.ParseHead([]byte(want.String())); err != nil || got != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
