package journal_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

func same(a, b journal.Change) bool {
	return a.Version == b.Version && a.Op == b.Op && a.Key == b.Key && bytes.Equal(a.Object, b.Object)
}

func TestARecordDecodesToItsChanges(t *testing.T) {
	change := rapid.Custom(func(t *rapid.T) journal.Change {
		return journal.Change{
			Version: rapid.Uint64().Draw(t, "version"),
			Op:      rapid.SampledFrom([]journal.Op{journal.Created, journal.Updated, journal.Deleted}).Draw(t, "op"),
			Key:     keyspace.ObjectKey(rapid.String().Draw(t, "key")),
			Object:  rapid.SliceOf(rapid.Byte()).Draw(t, "object"),
		}
	})
	var reused journal.Encoder
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(change).Draw(t, "changes")
		if got, err := journal.Decode(reused.Encode(want)); err != nil || !slices.EqualFunc(got, want, same) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

// Journals that are already stored depend on these bytes.
const plainRecord = "\xac\x02" + "\x03" + "\x08nodes//a" + "\x02ab"

func TestTheStoredFormatDecodesOnlyWhole(t *testing.T) {
	want := []journal.Change{{Version: 300, Op: journal.Deleted, Key: "nodes//a", Object: []byte("ab")}}
	if got, err := journal.Decode(s2.Encode(nil, []byte(plainRecord))); err != nil || !slices.EqualFunc(got, want, same) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	for size := 1; size < len(plainRecord); size++ {
		if got, err := journal.Decode(s2.Encode(nil, []byte(plainRecord[:size]))); err == nil {
			t.Errorf("the first %d bytes decode as %v", size, got)
		}
	}
	if got, err := journal.Decode([]byte(plainRecord)); err == nil {
		t.Errorf("a record that is not compressed decodes as %v", got)
	}
}
