package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
)

const streamBuffer = 256 << 10

// Stream is Read for text too large to hold: it gives source as UTF-8 with no
// byte-order mark, and fails after limit bytes. Line ends stay as they are.
func Stream(source io.Reader, limit int64) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(&limited{source: source, limit: limit}, streamBuffer)
	start, err := in.Peek(4096)
	switch order := utf16Order(start); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case isUTF32(start):
		return nil, errUTF32
	case checkFormat(start) != nil:
		return nil, checkFormat(start)
	case order != nil:
		decoder := unicode.UTF16(unicode.Endianness(order == binary.LittleEndian), unicode.UseBOM).NewDecoder()
		return bufio.NewReaderSize(decoder.Reader(in), streamBuffer), nil
	case bytes.IndexByte(start, 0) >= 0:
		return nil, errBinary
	}
	_, err = in.Discard(len(start) - len(bytes.TrimLeft(start, "\ufeff")))
	return in, err
}

type limited struct {
	source      io.Reader
	read, limit int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if l.read += int64(n); l.read > l.limit {
		return 0, errTooLarge(l.limit)
	}
	return n, err
}
