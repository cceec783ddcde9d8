package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/keyspace"
)

// transactions counts those that wrote changes: each has a journal record.
func transactions(t *testing.T, s *Store) int64 {
	records, err := sharedEtcd.Get(t.Context(), s.opts.Prefix.Journal(), clientv3.WithPrefix(), clientv3.WithCountOnly())
	check(t, err)
	return records.Count
}

func TestWritesThatWaitShareATransaction(t *testing.T) {
	s, faults := openFaulty(t)
	first, release := startHeldWrite(t, s, faults, put(key(0), "first"), deliver)
	outcomes := []<-chan error{first}
	for i := range 100 {
		outcomes = append(outcomes, startWrite(t, s, put(key(i+1), "later")))
	}
	release()
	for _, outcome := range outcomes {
		check(t, <-outcome)
	}
	wantObject(t, s, key(100), "later@102")
	if got := transactions(t, s); got != 2 {
		t.Errorf("101 writes took %d transactions, want 2", got)
	}
}

func TestOnlyWritersSeeAWriteBeforeItsCommit(t *testing.T) {
	s, faults := openFaulty(t)
	cursor := s.Follow("pods", s.Version())
	outcome, release := startHeldWrite(t, s, faults, put(key(0), "a"), deliver)
	errTaken := errors.New("taken")
	refusal := startWrite(t, s, func(tx Tx) error {
		if tx.Get(key(0)) != nil {
			return errTaken
		}
		return nil
	})

	items, version := s.List("pods", everything)
	events, more, err := cursor.Next(10)
	if check(t, err); s.Get(key(0)) != nil || len(items)+len(events) > 0 || version != 1 {
		t.Errorf("readers see %v and %v at version %d", items, events, version)
	}
	if len(outcome)+len(refusal) > 0 {
		t.Error("a writer has its answer before the commit")
	}
	release()
	check(t, <-outcome)
	<-more
	wantObject(t, s, key(0), "a@2")
	if err := <-refusal; !errors.Is(err, errTaken) {
		t.Errorf("the second writer got %v, want it to have seen the first", err)
	}
}

func TestASecondWriterFencesTheFirst(t *testing.T) {
	first, faults := openFaulty(t)
	check(t, first.Write(t.Context(), put(key(0), "first")))
	late, release := startHeldWrite(t, first, faults, put(key(0), "late"), deliver)
	second := open(t, first.opts)
	release()
	if err := <-late; !errors.Is(err, ErrFenced) {
		t.Fatalf("the write under way got %v, want %v", err, ErrFenced)
	}
	<-first.Done()
	if err := first.Write(t.Context(), put(key(1), "later")); !errors.Is(err, ErrFenced) {
		t.Errorf("the next write got %v, want %v", err, ErrFenced)
	}
	check(t, second.Write(t.Context(), put(key(1), "second")))
	wantEtcdToMatch(t, second)
}

func TestAnUnknownOutcomeIsSettled(t *testing.T) {
	for name, fault := range map[string]fault{
		"request lost":          dropRequest(context.DeadlineExceeded),
		"reply lost":            dropReply(rpctypes.ErrTimeout),
		"etcd overloaded":       dropRequest(rpctypes.ErrTooManyRequests),
		"no space, yet applied": dropReply(rpctypes.ErrNoSpace),
	} {
		t.Run(name, func(t *testing.T) {
			s, faults := openFaulty(t)
			faults <- fault
			check(t, s.Write(t.Context(), put(key(0), "a")))
			check(t, s.Write(t.Context(), put(key(1), "b")))
			wantObject(t, s, key(1), "b@3")
			wantEtcdToMatch(t, s)
		})
	}
}

func TestACopyThatArrivesLateChangesNothing(t *testing.T) {
	s, faults := openFaulty(t)
	var lateCopy func() (*clientv3.TxnResponse, error)
	faults <- func(send func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error) {
		lateCopy = send
		return nil, rpctypes.ErrTimeout
	}
	check(t, s.Write(t.Context(), put(key(0), "old")))
	check(t, s.Write(t.Context(), put(key(0), "new")))
	_, err := lateCopy()
	check(t, err)
	wantEtcdToMatch(t, s)
}

func TestARefusalFailsAllThatIsQueuedAndNoMore(t *testing.T) {
	s, faults := openFaulty(t)
	refused, release := startHeldWrite(t, s, faults, createOnce(Slot{"storm", 0}), dropRequest(rpctypes.ErrNoSpace))
	behind := startWrite(t, s, put(key(0), "rests on the first"))
	release()
	for _, err := range []error{<-refused, <-behind} {
		if !errors.Is(err, rpctypes.ErrNoSpace) {
			t.Errorf("got %v, want %v", err, rpctypes.ErrNoSpace)
		}
	}
	check(t, s.Write(t.Context(), createOnce(Slot{"storm", 0})))
	wantObject(t, s, key(0), "storm@2")
	wantEtcdToMatch(t, s)
}

func TestClosingEndsAWriteThatEtcdNeverAnswers(t *testing.T) {
	s, faults := openFaulty(t)
	var unreachable fault
	unreachable = func(func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error) {
		faults <- unreachable
		return nil, rpctypes.ErrNoLeader
	}
	faults <- unreachable
	outcome := startWrite(t, s, put(key(0), "a"))
	s.Close()
	if err := <-outcome; !errors.Is(err, ErrClosed) {
		t.Errorf("got %v, want %v", err, ErrClosed)
	}
}

// noise does not compress, so the journal record is as large as its objects.
func noise(size int) string {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(rand.Uint32())
	}
	return string(data)
}

func TestTransactionsStayWithinEtcdsLimits(t *testing.T) {
	longKey := func(n int) keyspace.ObjectKey {
		return keyspace.Key("pods", strings.Repeat("n", 63), strings.ReplaceAll(noise(250), "/", "-")+strconv.Itoa(n))
	}
	for name, c := range map[string]struct {
		count, size int
		key         func(int) keyspace.ObjectKey
	}{
		"many objects":    {400, 10, key},
		"largest objects": {3, MaxObjectBytes - len("@2"), key},
		"full both ways":  {maxBatchChanges, MaxObjectBytes/maxBatchChanges - len("@100"), longKey},
		"one key again":   {3, 10, func(int) keyspace.ObjectKey { return key(0) }},
	} {
		t.Run(name, func(t *testing.T) {
			opts := freshOptions(t)
			opts.Prefix += keyspace.NewPrefix(strings.Repeat("p", 500))
			s := open(t, opts)
			check(t, s.Write(t.Context(), func(tx Tx) error {
				for i := range c.count {
					if _, err := tx.Put(c.key(i), &text{content: noise(c.size)}, Slot{"storm", uint64(i)}); err != nil {
						return err
					}
				}
				return nil
			}))
			wantEtcdToMatch(t, s)
		})
	}
}

func TestAnObjectOverTheLimitTakesNoVersion(t *testing.T) {
	s := open(t, freshOptions(t))
	if err := s.Write(t.Context(), put(key(0), noise(MaxObjectBytes))); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want %v", err, ErrTooLarge)
	}
	check(t, s.Write(t.Context(), put(key(0), "small")))
	wantObject(t, s, key(0), "small@2")
}

func TestWritersAreTurnedAwayFromAFullQueue(t *testing.T) {
	s, faults := openFaulty(t)
	startHeldWrite(t, s, faults, func(tx Tx) (err error) {
		for i := 0; i <= maxQueuedChanges && err == nil; i++ {
			err = put(key(i), "")(tx)
		}
		return err
	}, dropRequest(rpctypes.ErrNoSpace))
	if err := s.Write(t.Context(), put(key(0), "")); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v, want %v", err, ErrBusy)
	}
}
