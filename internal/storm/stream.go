// Package storm carries objects from generators to fakeapi over JetStream.
//
// A message stays in the stream until its objects are committed, so it may be
// delivered twice; each object travels with its slot, which fakeapi consumes once.
package storm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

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
	var count uint64
	err := bus.Retry(ctx, func(ctx context.Context) (err error) {
		count, err = s.backlog(ctx)
		return err
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, fmt.Errorf("ask NATS about the stream %s: %w", s.name, err)
	}
	if count > 0 {
		return false, nil
	}
	if inDoubt := s.sent.settle(s.js.Conn().Stats().Reconnects); inDoubt || err != nil {
		return true, fmt.Errorf("NATS may have lost messages of the stream %s: check its health, and run again", s.name)
	}
	return true, nil
}

func (s *Stream) backlog(ctx context.Context) (messages uint64, err error) {
	stream, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return 0, err
	}
	return stream.CachedInfo().State.Msgs, nil
}

// Remove deletes the stream with its messages. Stop Consume first, which would make it again.
func (s *Stream) Remove(ctx context.Context) error {
	err := bus.Retry(ctx, func(ctx context.Context) error { return s.js.DeleteStream(ctx, s.name) })
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("remove the NATS stream %s: %w", s.name, err)
	}
	return nil
}
