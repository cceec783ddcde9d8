package storm

import (
	"sync"

	"github.com/nats-io/nats.go/jetstream"
)

// receipts follows what has been published since the stream was last seen empty.
type receipts struct {
	mu      sync.Mutex
	awaited []jetstream.PubAckFuture
	begun   bool
	failed  bool
	// reconnects is the connection's count at the first message. A crash can lose acknowledged ones.
	reconnects uint64
}

// add takes nil for a message that could not be sent.
func (r *receipts) add(receipt jetstream.PubAckFuture, reconnects uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.begun {
		r.begun, r.reconnects = true, reconnects
	}
	if receipt == nil {
		r.failed = true
	} else {
		r.awaited = append(r.awaited, receipt)
	}
	r.dropAnswered()
}

func (r *receipts) dropAnswered() {
	for ; len(r.awaited) > 0; r.awaited[0], r.awaited = nil, r.awaited[1:] {
		select {
		case <-r.awaited[0].Ok():
		case err := <-r.awaited[0].Err():
			r.failed = r.failed || err != nil
		default:
			return
		}
	}
}

// settle says whether a message may have been lost, and starts afresh.
func (r *receipts) settle(reconnects uint64) (inDoubt bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropAnswered()
	inDoubt = r.failed || r.begun && (reconnects != r.reconnects || len(r.awaited) > 0)
	r.awaited, r.begun, r.failed = nil, false, false
	return inDoubt
}
