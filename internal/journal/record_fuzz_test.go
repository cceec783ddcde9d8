package journal_test

import (
	"reflect"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/podstorm/podstorm/internal/journal"
)

// FuzzRecord holds that whatever decodes is encoded to a record that decodes the same, and that one byte less is noticed.
// It compresses the input itself, since few random bytes would get past the decompressor.
func FuzzRecord(f *testing.F) {
	valid, err := s2.Decode(nil, new(journal.Encoder).Encode([]journal.Change{
		{Version: 2, Op: journal.Created, Key: "pods/a/b", Object: []byte("pod")}, {Version: 300, Op: journal.Deleted, Key: "nodes/n"},
	}))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(valid)
	f.Add([]byte("\x02\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, plain []byte) {
		changes, err := journal.Decode(s2.Encode(nil, plain))
		if err != nil || len(plain) == 0 {
			return
		}
		if again, err := journal.Decode(new(journal.Encoder).Encode(changes)); err != nil || !reflect.DeepEqual(again, changes) {
			t.Errorf("%v became %v, %v", changes, again, err)
		}
		if cut, err := journal.Decode(s2.Encode(nil, plain[:len(plain)-1])); err == nil {
			t.Errorf("a record that is cut short reads as %v", cut)
		}
	})
}
