package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/podstorm/podstorm/internal/usage"
)

const (
	pollInterval = 100 * time.Millisecond
	attemptLimit = time.Second
)

// Remote is an agent as the coordinator that holds it sees it.
type Remote struct {
	Offer
	conn *nats.Conn
	run  string
	// held ends, with the reason, when the agent is lost or released.
	held context.Context
	lose context.CancelCauseFunc

	// ordering keeps numbered requests in order.
	ordering sync.Mutex
	number   int

	mu    sync.Mutex
	child *Child
}

// claim holds the agent until Release, unless another run was first.
func claim(ctx context.Context, conn *nats.Conn, run string, offer Offer) (*Remote, error) {
	r := &Remote{Offer: offer, conn: conn, run: run}
	r.held, r.lose = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { r.lose(context.Cause(ctx)) })()
	if _, err := r.order(request{Verb: verbClaim}); err != nil {
		r.lose(err)
		return nil, err
	}
	go r.poll()
	return r, nil
}

func (r *Remote) String() string { return fmt.Sprintf("the %s agent %s", r.Role, r.Name) }

// Lost says why the agent no longer serves the run, or is nil.
func (r *Remote) Lost() error { return context.Cause(r.held) }

// ask repeats a request for as long as a lease. An agent that stays silent, or has left the run, is lost.
func (r *Remote) ask(question request) (answer reply, err error) {
	question.Run = r.run
	text, err := json.Marshal(question)
	if err != nil {
		return answer, err
	}
	for first := time.Now(); r.Lost() == nil; time.Sleep(pollInterval) {
		attempt, cancel := context.WithTimeout(r.held, attemptLimit)
		message, err := r.conn.RequestWithContext(attempt, subjectOf(r.ID), text)
		cancel()
		switch {
		case errors.Is(err, nats.ErrMaxPayload):
			return answer, fmt.Errorf("the settings for %s take %d bytes, and NATS carries %d: raise its max_payload, or use a smaller profile", r, len(text), r.conn.MaxPayload())
		case err != nil && time.Since(first) > lease:
			r.lose(fmt.Errorf("%s vanished: it has not answered for %v", r, lease))
		case err != nil:
		case json.Unmarshal(message.Data, &answer) != nil, answer.Refused:
			r.lose(fmt.Errorf("%s has left this run: it heard nothing of it for %v", r, lease))
		case answer.Error != "":
			return answer, fmt.Errorf("%s: %s", r, answer.Error)
		default:
			return answer, nil
		}
	}
	return answer, r.Lost()
}

func (r *Remote) order(question request) (reply, error) {
	r.ordering.Lock()
	defer r.ordering.Unlock()
	r.number++
	question.Number = r.number
	if question.Verb == verbStart {
		r.mu.Lock()
		r.child.number = r.number
		r.mu.Unlock()
	}
	return r.ask(question)
}

func (r *Remote) do(v verb) error {
	_, err := r.order(request{Verb: v})
	return err
}

// poll renews the lease, and follows the child.
func (r *Remote) poll() {
	for ; ; time.Sleep(pollInterval) {
		answer, err := r.ask(request{Verb: verbStatus})
		r.mu.Lock()
		if r.child != nil {
			r.child.update(answer.Child, err)
		}
		r.mu.Unlock()
		if r.Lost() != nil {
			return
		}
	}
}

// BeginCell ends any child, and gives the next an empty folder and a fresh count of its use.
func (r *Remote) BeginCell() error { return r.do(verbBegin) }

// StartCPU begins the span over which CPU time counts.
func (r *Remote) StartCPU() error { return r.do(verbStartCPU) }

// StopCPU ends it.
func (r *Remote) StopCPU() error { return r.do(verbStopCPU) }

// Usage is what the cell's children have used.
func (r *Remote) Usage() (usage.Report, error) {
	answer, err := r.order(request{Verb: verbUsage})
	if answer.Usage == nil {
		return usage.Report{}, err
	}
	return *answer.Usage, err
}

// Release frees the agent for another run. One that cannot be told frees itself after a lease.
func (r *Remote) Release() {
	giveUp := func() { r.lose(fmt.Errorf("%s was released", r)) }
	defer giveUp()
	defer time.AfterFunc(3*attemptLimit, giveUp).Stop()
	_ = r.do(verbRelease)
}
