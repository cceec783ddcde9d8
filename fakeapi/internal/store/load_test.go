package store

import (
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// replay applies the journal, which must have no gap and make sense at each step.
func replay(t *testing.T, reader journal.Reader) (objects map[keyspace.ObjectKey]string, version uint64) {
	t.Helper()
	objects, version = map[keyspace.ObjectKey]string{}, journal.FirstVersion-1
	for change, err := range reader.History(t.Context()) {
		check(t, err)
		_, exists := objects[change.Key]
		if version++; change.Version != version || exists == (change.Op == journal.Created) {
			t.Fatalf("change %d has version %d and op %d, on an object that exists: %t", version, change.Version, change.Op, exists)
		}
		if objects[change.Key] = string(change.Object); change.Op == journal.Deleted {
			delete(objects, change.Key)
		}
	}
	return objects, version
}

// wantEtcdToMatch compares what s serves with the journal, the objects and the head in etcd.
func wantEtcdToMatch(t *testing.T, s *Store) {
	t.Helper()
	reader := journal.Reader{KV: sharedEtcd, Prefix: s.opts.Prefix}
	replayed, lastChange := replay(t, reader)
	stored, served := map[keyspace.ObjectKey]string{}, map[keyspace.ObjectKey]string{}
	for change, err := range reader.Stored(t.Context()) {
		check(t, err)
		stored[change.Key] = string(change.Object)
	}
	items, version := s.List("pods", everything)
	for _, item := range items {
		served[item.Key] = string(item.Object)
	}
	if len(served) == 0 || !maps.Equal(replayed, served) || !maps.Equal(stored, served) {
		t.Errorf("the %d objects served, the %d replayed and the %d stored differ", len(served), len(replayed), len(stored))
	}
	head, err := reader.Fence(t.Context())
	if check(t, err); head != version || lastChange != version {
		t.Errorf("the store is at version %d, the journal at %d and the head at %d", version, lastChange, head)
	}
}

func TestConcurrentWritesSurviveARestart(t *testing.T) {
	const writers, writes, keys = 16, 25, 40
	s := open(t, freshOptions(t))
	var group errgroup.Group
	for writer := range writers {
		random := rand.New(rand.NewPCG(1, uint64(writer)))
		change := func(tx Tx) error {
			k := key(random.IntN(keys))
			if tx.Get(k) != nil && random.IntN(2) == 0 {
				return remove(k)(tx)
			}
			return put(k, "content")(tx)
		}
		group.Go(func() (err error) {
			for i := 0; i < writes && err == nil; i++ {
				err = s.Write(t.Context(), change)
			}
			return err
		})
	}
	check(t, group.Wait())
	wantEtcdToMatch(t, s)
	before, _ := s.List("pods", everything)
	s.Close()

	s = open(t, s.opts)
	if after, _ := s.List("pods", everything); !reflect.DeepEqual(after, before) {
		t.Errorf("got %q, want %q", after, before)
	}
	check(t, s.Write(t.Context(), put(key(0), "next")))
	wantObject(t, s, key(0), "next@402")
	wantEtcdToMatch(t, s)
}

func TestAHeadThatIsNotOursIsLeftAlone(t *testing.T) {
	for head, want := range map[string]string{"someone else's": "another prefix", `{"format":99}`: "upgrade"} {
		opts := freshOptions(t)
		_, err := sharedEtcd.Put(t.Context(), opts.Prefix.Head(), head)
		check(t, err)
		if _, err := Open(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", head, err, want)
		}
		after, err := sharedEtcd.Get(t.Context(), opts.Prefix.Head())
		if check(t, err); string(after.Kvs[0].Value) != head {
			t.Errorf("the head became %s", after.Kvs[0].Value)
		}
	}
}

func TestAWriteOnItsWayCannotLandBehindAReader(t *testing.T) {
	s, faults := openFaulty(t)
	late, release := startHeldWrite(t, s, faults, put(key(0), "late"), deliver)
	reader := journal.Reader{KV: sharedEtcd, Prefix: s.opts.Prefix}
	head, err := reader.Fence(t.Context())
	check(t, err)
	release()
	if err := <-late; !errors.Is(err, ErrFenced) {
		t.Errorf("the write got %v, want %v", err, ErrFenced)
	}
	if _, version := replay(t, reader); version != head {
		t.Errorf("the history ends at %d, and the head was %d", version, head)
	}
}
