package storm

import (
	"encoding/json"
	"fmt"

	"github.com/nats-io/nats.go"
)

// Notice tells generators why objects are not being created.
type Notice struct {
	Message string `json:"message"`
	// Final says that an object was refused; otherwise it will be tried again.
	Final bool `json:"final"`
}

// notify is best effort: a generator that misses it publishes again, and is told again.
func (s *Stream) notify(notice Notice) {
	if data, err := json.Marshal(notice); err == nil {
		_ = s.js.Conn().Publish(s.noticeSubject(), data)
	}
}

// OnNotice calls handle for each Notice until the connection closes.
func (s *Stream) OnNotice(handle func(Notice)) error {
	_, err := s.js.Conn().Subscribe(s.noticeSubject(), func(msg *nats.Msg) {
		var notice Notice
		if json.Unmarshal(msg.Data, &notice) == nil {
			handle(notice)
		}
	})
	if err != nil {
		return fmt.Errorf("subscribe to NATS: %w", err)
	}
	return nil
}
