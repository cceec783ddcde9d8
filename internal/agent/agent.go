package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/podstorm/podstorm/internal/process"
)

// Launch starts the agent's role with the settings that a coordinator sent, and
// returns once it is ready. Dir is private, and the same for all starts in a cell.
type Launch func(ctx context.Context, dir string, settings json.RawMessage) (child *process.Child, ready json.RawMessage, err error)

// Agent serves one run at a time.
type Agent struct {
	// Offer's ID and Busy are filled in by Serve.
	Offer Offer
	// Dir takes a folder for each cell.
	Dir    string
	Launch Launch
	Log    io.Writer

	mu sync.Mutex
	// run is empty while the agent is free.
	run   string
	heard time.Time
	// done is the last numbered request, and doneReply its answer.
	done      int
	doneReply reply
	cell      *cell
}

// Serve answers coordinators until ctx ends. It calls ready once they can find it.
func (a *Agent) Serve(ctx context.Context, conn *nats.Conn, ready func()) error {
	a.Offer.ID = rand.Text()
	calls, callsErr := conn.Subscribe(callSubject, a.answerCall)
	requests, requestsErr := conn.Subscribe(subjectOf(a.Offer.ID), a.answerRequest)
	if err := errors.Join(callsErr, requestsErr, conn.Flush()); err != nil {
		return fmt.Errorf("listen on NATS: %w", err)
	}
	ready()
	ticker := time.NewTicker(lease / 30)
	defer ticker.Stop()
	for ctx.Err() == nil && !conn.IsClosed() {
		select {
		case now := <-ticker.C:
			a.expire(now)
		case <-ctx.Done():
		}
	}
	// These fail only on a closed connection.
	_, _ = calls.Unsubscribe(), requests.Unsubscribe()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.release("the agent is stopping"); ctx.Err() == nil {
		return fmt.Errorf("NATS closed the connection: %w", errors.Join(nats.ErrConnectionClosed, conn.LastError()))
	}
	return nil
}

func (a *Agent) expire(now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.heard) > lease {
		a.release(fmt.Sprintf("its coordinator was silent for %v", lease))
	}
}

func (a *Agent) release(why string) {
	if a.run == "" {
		return
	}
	a.endCell()
	fmt.Fprintf(a.Log, "Left run %s: %s\n", a.run, why)
	a.run = ""
}

func (a *Agent) endCell() {
	if a.cell != nil {
		if err := a.cell.close(); err != nil {
			fmt.Fprintf(a.Log, "warning: %v\n", err)
		}
		a.cell = nil
	}
}

func respond[Answer Offer | reply](message *nats.Msg, answer Answer) {
	if text, err := json.Marshal(answer); err == nil {
		_ = message.Respond(text) // The coordinator asks again.
	}
}

func (a *Agent) answerCall(message *nats.Msg) {
	a.mu.Lock()
	defer a.mu.Unlock()
	offer := a.Offer
	offer.Busy = a.run != ""
	respond(message, offer)
}

func (a *Agent) answerRequest(message *nats.Msg) {
	var r request
	if json.Unmarshal(message.Data, &r) == nil && r.Run != "" {
		respond(message, a.handle(r))
	}
}

func (a *Agent) handle(r request) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.Verb == verbClaim && a.run == "" {
		a.run, a.done = r.Run, 0
		fmt.Fprintf(a.Log, "Joined run %s\n", a.run)
	}
	if r.Run != a.run {
		return reply{Refused: true}
	}
	a.heard = time.Now()
	switch {
	case r.Verb == verbStatus && a.cell != nil:
		return reply{Child: a.cell.status()}
	case r.Verb == verbStatus:
		return reply{}
	case r.Number > a.done:
		a.done, a.doneReply = r.Number, reply{}
		if err := a.do(r, &a.doneReply); err != nil {
			a.doneReply.Error = err.Error()
		}
	}
	return a.doneReply
}

func (a *Agent) do(r request, answer *reply) (err error) {
	switch {
	case r.Verb == verbClaim:
	case r.Verb == verbRelease:
		a.release("it is over")
	case r.Verb == verbBegin:
		a.endCell()
		a.cell, err = newCell(a.Dir, a.Launch)
	case a.cell == nil:
		err = errors.New("no cell has begun")
	default:
		err = a.cell.do(r, answer)
	}
	return err
}
