package generator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/storm"
)

// member is one generator of a Fleet, in a process of its own.
type member struct {
	conn   *nats.Conn
	stream string
	share  Share
	bus    Bus
	clock  alignedClock
	wake   chan struct{}

	mu          sync.Mutex
	order       order
	steps       []step
	uncertainty time.Duration
}

// Serve publishes a share of pods to the named stream as its Fleet orders, until
// ctx ends. It calls ready once its clock is aligned with the coordinator's.
func Serve(ctx context.Context, js jetstream.JetStream, stream string, pods *scenario.Storm, share Share, ready func()) error {
	if share.Index < 0 || share.Index >= share.Of {
		return fmt.Errorf("there is no generator %d among %d", share.Index, share.Of)
	}
	queue, err := storm.Open(ctx, js, stream)
	if err != nil {
		return err
	}
	m := &member{conn: js.Conn(), stream: stream, share: share, bus: Bus{Stream: queue, Storm: pods}, wake: make(chan struct{}, 1)}
	orders, err := m.conn.Subscribe(orderSubject(stream), func(message *nats.Msg) {
		var o order
		if json.Unmarshal(message.Data, &o) == nil {
			m.take(o)
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = orders.Unsubscribe() }() // It fails only on a closed connection.
	resume, err := m.join(ctx)
	if err != nil {
		return err
	}
	ready()

	tasks, alive := errgroup.WithContext(ctx)
	tasks.Go(func() error { return m.publish(alive, resume) })
	tasks.Go(func() error {
		for sleep(alive, pingInterval) == nil {
			_, _ = m.exchange(alive, false) // The next one repeats it.
		}
		return nil
	})
	if err := tasks.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// join makes enough exchanges for one of them to be quick.
func (m *member) join(ctx context.Context) (resume int, err error) {
	const exchanges = 20
	for left := exchanges; left > 0; {
		answer, err := m.exchange(ctx, true)
		if err == nil {
			resume, left = answer.Resume, left-1
		} else if stopped := sleep(ctx, pingInterval); stopped != nil {
			return 0, fmt.Errorf("ask the coordinator for its time: %w", err)
		}
	}
	return resume, nil
}

func (m *member) exchange(ctx context.Context, joining bool) (answer pong, err error) {
	// This many fit a NATS message with room to spare.
	const mostSteps = 5000
	m.mu.Lock()
	question := ping{m.share.Index, joining, slices.Clone(m.steps[:min(len(m.steps), mostSteps)]), m.uncertainty}
	m.mu.Unlock()
	text, err := json.Marshal(question)
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, longestSilence/2)
	defer cancel()
	asked := time.Now()
	reply, err := m.conn.RequestWithContext(ctx, pingSubject(m.stream), text)
	answered := time.Now()
	if err == nil {
		err = json.Unmarshal(reply.Data, &answer)
	}
	if err != nil {
		return answer, err
	}
	m.clock.align(asked, answered, answer.Now)
	m.take(answer.Order)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = m.steps[len(question.Steps):]
	return answer, nil
}

func (m *member) take(o order) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if o.End > m.order.End && o.End <= m.bus.Storm.Len() {
		m.order = o
		select {
		case m.wake <- struct{}{}:
		default:
		}
	}
}

func (m *member) publish(ctx context.Context, next int) error {
	for {
		m.mu.Lock()
		o := m.order
		m.mu.Unlock()
		if next = m.share.from(max(next, o.First)); next >= o.End {
			select {
			case <-m.wake:
				continue
			case <-ctx.Done():
				return nil
			}
		}
		due := o.End
		if !o.AtOnce {
			var err error
			intended := func(slot int) time.Duration { return o.Start + m.bus.Storm.At(slot) }
			if due, err = awaitDue(ctx, m.clock.now, intended, next, o.End); err != nil {
				return err
			}
		}
		if err := m.bus.Send(m.share.slots(next, due)); err != nil {
			return err
		}
		now, uncertainty := m.clock.read(time.Now())
		m.mu.Lock()
		m.steps, m.uncertainty = append(m.steps, step{next, due, now}), max(m.uncertainty, uncertainty)
		m.mu.Unlock()
		next = due
	}
}
