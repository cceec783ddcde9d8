package storm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/bus"
)

const (
	consumerName = "fakeapi"
	// A message whose answer got lost comes again after this, not JetStream's 30 s.
	redeliverAfter = 5 * time.Second
	prefetch       = 512
	// idleLook is how often the stream is asked whether it holds messages that do not come.
	idleLook = time.Second
)

// Consume creates the stream's objects on server, in order, until ctx ends.
// It outlasts NATS, and makes the stream again if that is gone.
func (s *Stream) Consume(ctx context.Context, server *fakeapi.Server) error {
	conn := s.js.Conn()
	for ctx.Err() == nil {
		err := s.consumeUntilInDoubt(ctx, server)
		if err == nil || ctx.Err() != nil {
			continue
		}
		err = fmt.Errorf("consume the NATS stream %s: %w", s.name, err)
		if conn.IsClosed() {
			return err
		}
		s.notify(Notice{Message: err.Error()})
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
		}
	}
	return nil
}

// newConsumer replaces the old one, whose position may be past the end of a
// stream that lost its tail in a crash. A work queue holds just what is
// unanswered, so a new consumer brings exactly that, at once and in order.
func (s *Stream) newConsumer(ctx context.Context) (consumer jetstream.Consumer, err error) {
	err = bus.Retry(ctx, func(ctx context.Context) error {
		if err := s.ensure(ctx); err != nil {
			return err
		}
		if err := s.js.DeleteConsumer(ctx, s.name, consumerName); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		// It has as many replicas as the stream.
		consumer, err = s.js.CreateConsumer(ctx, s.name, jetstream.ConsumerConfig{
			Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: redeliverAfter, MaxAckPending: 4 * prefetch,
		})
		return err
	})
	return consumer, err
}

// consumeUntilInDoubt returns nil when it is time for a new consumer.
func (s *Stream) consumeUntilInDoubt(ctx context.Context, server *fakeapi.Server) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	consumer, err := s.newConsumer(ctx)
	if err != nil {
		return err
	}
	reconnected := s.js.Conn().StatusChanged(nats.CONNECTED)
	defer s.js.Conn().RemoveStatusListener(reconnected)
	deliveries := make(chan delivery, prefetch)
	subscription, err := consumer.Consume(func(msg jetstream.Msg) {
		select {
		case deliveries <- delivery{msg, time.Now()}:
		case <-ctx.Done():
		}
	}, jetstream.PullMaxMessages(prefetch))
	if err != nil {
		return err
	}
	defer subscription.Stop()
	backlogs := make(chan backlog)
	go s.reportBacklog(ctx, backlogs)
	// One look may catch a message on its way, and a second an answer on its way back.
	// Later messages may pass one that is stuck, so deliveries prove nothing.
	const looksUntilStuck = 3
	var oldest uint64
	for closed, looks := subscription.Closed(), 0; looks < looksUntilStuck; {
		select {
		case first := <-deliveries:
			s.createWaiting(ctx, server, first, deliveries)
		case held := <-backlogs:
			if held.messages == 0 || held.oldest != oldest {
				looks, oldest = 0, held.oldest
			}
			if held.messages > 0 {
				looks++
			}
		case <-reconnected:
			return nil
		case <-closed:
			return errors.New("NATS removed the consumer")
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// reportBacklog keeps saying what the stream holds. One that is gone counts as stuck.
// It runs apart, so that a slow answer holds up no delivery.
func (s *Stream) reportBacklog(ctx context.Context, backlogs chan<- backlog) {
	for {
		select {
		case <-time.After(idleLook):
		case <-ctx.Done():
			return
		}
		look, cancel := context.WithTimeout(ctx, idleLook)
		held, err := s.backlog(look)
		cancel()
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			held.messages = 1
		} else if err != nil {
			continue
		}
		select {
		case backlogs <- held:
		case <-ctx.Done():
		}
	}
}
