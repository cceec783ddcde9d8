// Package storm carries objects from generators to fakeapi over JetStream.
//
// A message stays in the stream until its objects are committed, so it may be
// delivered twice; each object travels with its slot, which fakeapi consumes once.
package storm

import (
	"context"
	"fmt"
	"regexp"

	"github.com/nats-io/nats.go/jetstream"
)

// Stream is the work queue of one cluster.
type Stream struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	name   string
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
	var err error
	s.stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      name,
		Subjects:  []string{s.createSubject("*")},
		Retention: jetstream.WorkQueuePolicy,
		Storage:   jetstream.FileStorage,
	})
	if err != nil {
		return nil, fmt.Errorf("create the NATS stream %s: %w", name, err)
	}
	return s, nil
}

func (s *Stream) createSubject(storm string) string { return s.name + ".create." + storm }
func (s *Stream) noticeSubject() string             { return s.name + ".notices" }

// Empty says that everything published has been dealt with or lost.
func (s *Stream) Empty(ctx context.Context) (bool, error) {
	if s.js.PublishAsyncPending() > 0 {
		return false, nil
	}
	info, err := s.stream.Info(ctx)
	if err != nil {
		return false, fmt.Errorf("ask NATS about the stream %s: %w", s.name, err)
	}
	return info.State.Msgs == 0, nil
}

// Remove deletes the stream with its messages.
func (s *Stream) Remove(ctx context.Context) error {
	if err := s.js.DeleteStream(ctx, s.name); err != nil {
		return fmt.Errorf("remove the NATS stream %s: %w", s.name, err)
	}
	return nil
}
