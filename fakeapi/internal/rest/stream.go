package rest

import (
	"net/http"
	"time"
)

const (
	chunkBytes = 64 << 10
	// stallTimeout ends a client that has stopped reading, and frees what it was being sent.
	stallTimeout = 2 * time.Minute
)

// stream writes a long answer in chunks. After an error it writes no more.
type stream struct {
	w       http.ResponseWriter
	control *http.ResponseController
	pending []byte
	err     error
}

func newStream(c call, contentType string) *stream {
	c.w.Header().Set("Content-Type", contentType)
	return &stream{w: c.w, control: http.NewResponseController(c.w)}
}

// add takes the outcome of appending to pending.
func (s *stream) add(pending []byte, err error) {
	if s.err == nil {
		s.pending, s.err = pending, err
	}
	if len(s.pending) >= chunkBytes {
		s.flush()
	}
}

func (s *stream) flush() {
	if s.err != nil {
		return
	}
	_ = s.control.SetWriteDeadline(time.Now().Add(stallTimeout))
	if _, s.err = s.w.Write(s.pending); s.err == nil {
		s.err = s.control.Flush()
	}
	_ = s.control.SetWriteDeadline(time.Time{})
	s.pending = s.pending[:0]
}
