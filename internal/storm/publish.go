package storm

import (
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go"
)

// A message is cut here, so that fakeapi can start on a burst before all of it has arrived.
const maxMessageBytes, maxMessageObjects = 128 << 10, 250

// Publish sends objects of one kind, each with its slot in the named storm,
// without waiting for NATS. Whatever is lost on the way can be sent again.
func (s *Stream) Publish(storm string, objects iter.Seq2[int, Object]) (err error) {
	if err := checkName("storm", storm); err != nil {
		return err
	}
	var message []byte
	count := 0
	for slot, object := range objects {
		if count == 0 {
			if message, err = appendHeader(nil, object); err != nil {
				return err
			}
		}
		if message, err = appendObject(message, slot, object); err != nil {
			return err
		}
		if count++; count == maxMessageObjects || len(message) >= maxMessageBytes {
			if err := s.send(storm, message); err != nil {
				return err
			}
			count = 0
		}
	}
	if count == 0 {
		return nil
	}
	return s.send(storm, message)
}

// send fails only where sending again would too. While NATS is away, what its client cannot buffer is lost.
func (s *Stream) send(storm string, message []byte) error {
	reconnects := s.js.Conn().Stats().Reconnects
	receipt, err := s.js.PublishAsync(s.createSubject(storm), message)
	s.sent.add(receipt, reconnects)
	if errors.Is(err, nats.ErrMaxPayload) || err != nil && s.js.Conn().IsClosed() {
		return fmt.Errorf("publish to NATS: %w", err)
	}
	return nil
}
