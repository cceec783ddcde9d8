package storm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/podstorm/podstorm/internal/bus"
)

// Stream is the work queue of one cluster.
type Stream struct {
	js   jetstream.JetStream
	name string
	sent receipts
}

// Names become tokens of subjects, where dots, spaces and wildcards mean something.
var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

func checkName(what, name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name a %s: use up to 100 letters, digits, - and _", name, what)
	}
	return nil
}

// Open returns the named stream, creating it if need be.
func Open(ctx context.Context, js jetstream.JetStream, name string) (*Stream, error) {
	if err := checkName("stream", name); err != nil {
		return nil, err
	}
	s := &Stream{js: js, name: name}
	if err := bus.Retry(ctx, s.ensure); err != nil {
		return nil, fmt.Errorf("create the NATS stream %s: %w", name, err)
	}
	return s, nil
}

// ensure creates the stream unless it exists, with three replicas where there is room for them.
func (s *Stream) ensure(ctx context.Context) error {
	config := jetstream.StreamConfig{
		Name:      s.name,
		Subjects:  []string{s.createSubject("*")},
		Retention: jetstream.WorkQueuePolicy,
		Storage:   jetstream.FileStorage,
		Replicas:  1,
	}
	switch existing, err := s.js.Stream(ctx, s.name); {
	case err == nil:
		if c := existing.CachedInfo().Config; c.Retention == config.Retention && slices.Equal(c.Subjects, config.Subjects) {
			return nil
		}
		// It is someone else's.
		return jetstream.ErrStreamNameAlreadyInUse
	case !errors.Is(err, jetstream.ErrStreamNotFound):
		return err
	}
	if s.js.Conn().ConnectedClusterName() != "" {
		const tooFewMembers, notClustered jetstream.ErrorCode = 10005, 10074
		replicated := config
		replicated.Replicas = 3
		_, err := s.js.CreateStream(ctx, replicated)
		if refusal, ok := errors.AsType[*jetstream.APIError](err); !ok || refusal.ErrorCode != tooFewMembers && refusal.ErrorCode != notClustered {
			return err
		}
	}
	_, err := s.js.CreateStream(ctx, config)
	return err
}

func (s *Stream) createSubject(storm string) string { return s.name + ".create." + storm }
func (s *Stream) noticeSubject() string             { return s.name + ".notices" }

// Empty says that everything published has been dealt with or lost. Where some
// may be lost, true comes with an error, once, for callers that do not publish again.
func (s *Stream) Empty(ctx context.Context) (bool, error) {
	if s.js.PublishAsyncPending() > 0 {
		return false, nil
	}
	var held backlog
	err := bus.Retry(ctx, func(ctx context.Context) (err error) {
		held, err = s.backlog(ctx)
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, fmt.Errorf("ask NATS about the stream %s: %w", s.name, err)
	}
	if held.messages > 0 {
		return false, nil
	}
	if inDoubt := s.sent.settle(s.js.Conn().Stats().Reconnects); inDoubt || err != nil {
		return true, fmt.Errorf("NATS may have lost messages of the stream %s: check its health, and run again", s.name)
	}
	return true, nil
}

// LongestWait is how long the oldest message has been in the stream, or zero if there is none.
func (s *Stream) LongestWait(ctx context.Context) (time.Duration, error) {
	// A request that a dying member took is never answered.
	ctx, cancel := context.WithTimeout(ctx, idleLook)
	defer cancel()
	held, err := s.backlog(ctx)
	return held.wait, err
}

// backlog is what a stream holds. oldest is a sequence number, and wait that message's age by NATS's clock.
type backlog struct {
	messages, oldest uint64
	wait             time.Duration
}

func (s *Stream) backlog(ctx context.Context) (backlog, error) {
	stream, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return backlog{}, err
	}
	info := stream.CachedInfo()
	if info.State.Msgs == 0 {
		return backlog{}, nil
	}
	return backlog{info.State.Msgs, info.State.FirstSeq, max(0, info.TimeStamp.Sub(info.State.FirstTime))}, nil
}

// Remove deletes the stream with its messages. Stop Consume first, which would make it again.
func (s *Stream) Remove(ctx context.Context) error {
	err := bus.Retry(ctx, func(ctx context.Context) error { return s.js.DeleteStream(ctx, s.name) })
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("remove the NATS stream %s: %w", s.name, err)
	}
	return nil
}
