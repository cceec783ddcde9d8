// Package textfile reads text files as people save them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	errUTF32  = errors.New("is UTF-32: save it as UTF-8")
	errBinary = errors.New("holds binary data, not text: save it as plain text in UTF-8")
)

var markAfterLineEnd = regexp.MustCompile(`\n\x{feff}+`)

func errTooLarge(limit int64) error {
	return fmt.Errorf("is larger than the limit of %s", byteSize(limit))
}

// Read returns the file at path as UTF-8 with LF line ends and no byte-order
// mark. It accepts UTF-8 and UTF-16, and at most limit bytes. Path may be a
// pipe. Every error starts with path.
func Read(path string, limit int64) ([]byte, error) {
	file, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadFrom(path, file, limit)
}

// Open refuses a directory, and a file known to be larger than limit. Every error starts with path.
func Open(path string, limit int64) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, named(path, err)
	case info.IsDir():
		return nil, named(path, errors.New("is a directory: name a file"))
	case info.Size() > limit:
		return nil, named(path, errTooLarge(limit))
	}
	file, err := os.Open(path)
	return file, named(path, err)
}

// ReadFrom is Read for a source that is open already.
func ReadFrom(name string, source io.Reader, limit int64) ([]byte, error) {
	raw, err := io.ReadAll(&limited{source: source, limit: limit})
	if err != nil {
		return nil, named(name, err)
	}
	text, err := decode(raw)
	if err != nil {
		return nil, named(name, err)
	}
	return text, nil
}

func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func byteSize(n int64) string {
	if n > 0 && n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}

func decode(raw []byte) (text []byte, err error) {
	if isUTF32(raw) {
		return nil, errUTF32
	}
	if err := checkFormat(raw); err != nil {
		return nil, err
	}
	text = raw
	if order := utf16Order(raw); order != nil {
		if text, err = fromUTF16(raw, order); err != nil {
			return nil, err
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errBinary
	}
	text = bytes.TrimLeft(text, "\ufeff")
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	// Files that were joined each bring their own mark.
	if bytes.Contains(text, []byte("\n\ufeff")) {
		text = markAfterLineEnd.ReplaceAll(text, []byte("\n"))
	}
	return text, checkUTF8(text)
}

func isUTF32(raw []byte) bool {
	return bytes.HasPrefix(raw, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(raw, []byte("\x00\x00\xfe\xff"))
}

// utf16Order returns nil unless raw looks like UTF-16. With no byte-order
// mark, the sign is ASCII characters: their zero bytes all fall on one side.
func utf16Order(raw []byte) binary.ByteOrder {
	var zeros [2]int
	sample := raw[:min(len(raw), 4096)]
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	oneSided := func(side int) bool { return zeros[side] > len(sample)/16 && zeros[side] > 4*zeros[1-side] }
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(raw, []byte("\xfe\xff")), oneSided(0):
		return binary.BigEndian
	case oneSided(1):
		return binary.LittleEndian
	}
	return nil
}

// fromUTF16 refuses the damage that library decoders turn into U+FFFD.
func fromUTF16(raw []byte, order binary.ByteOrder) ([]byte, error) {
	damaged := errors.New("looks like UTF-16, but is cut short or mixed with another encoding: save it as UTF-8")
	if len(raw)%2 != 0 {
		return nil, damaged
	}
	text := make([]byte, 0, len(raw)/2)
	for ; len(raw) > 0; raw = raw[2:] {
		r := rune(order.Uint16(raw))
		if utf16.IsSurrogate(r) {
			if raw = raw[2:]; len(raw) == 0 {
				return nil, damaged
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(raw))); r == utf8.RuneError {
				return nil, damaged
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

func checkUTF8(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return fmt.Errorf("line %d is not UTF-8 (Windows-1252, perhaps): save the file as UTF-8", number)
		}
	}
	return nil
}
