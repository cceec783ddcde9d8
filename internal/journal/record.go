// Package journal is the history of a cluster: each etcd transaction carries
// one record of the changes that it made.
package journal

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/podstorm/podstorm/internal/keyspace"
)

// Op is what a change did to its object.
type Op byte

// The values are stored.
const (
	Created Op = 1
	Updated Op = 2
	Deleted Op = 3
)

// Change is one write. Versions count up by one across all kinds, from FirstVersion.
type Change struct {
	Version uint64
	Op      Op
	Key     keyspace.ObjectKey
	// Object is the bare protobuf of the object after the change, or as it was when deleted.
	Object []byte
}

// FirstVersion is that of a cluster's first change. An empty cluster is at
// version 1, because clients read version 0 as "any".
const FirstVersion = 2

// Encoder builds records, reusing its buffers.
type Encoder struct{ plain, packed []byte }

// Encode returns a record that is valid until the next call. The objects of
// one transaction are nearly alike, so whole objects compress to little more
// than their differences.
func (e *Encoder) Encode(changes []Change) []byte {
	plain := e.plain[:0]
	for _, c := range changes {
		plain = append(binary.AppendUvarint(plain, c.Version), byte(c.Op))
		plain = append(binary.AppendUvarint(plain, uint64(len(c.Key))), c.Key...)
		plain = append(binary.AppendUvarint(plain, uint64(len(c.Object))), c.Object...)
	}
	e.plain, e.packed = plain, s2.Encode(e.packed[:cap(e.packed)], plain)
	return e.packed
}

var errTruncated = errors.New("the record is cut short")

// Decode reads a record.
func Decode(record []byte) ([]Change, error) {
	plain, err := s2.Decode(nil, record)
	if err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	var changes []Change
	for len(plain) > 0 {
		version, n := binary.Uvarint(plain)
		if n <= 0 || n == len(plain) {
			return nil, errTruncated
		}
		key, rest, keyOK := cutSized(plain[n+1:])
		object, rest, objectOK := cutSized(rest)
		if !keyOK || !objectOK {
			return nil, errTruncated
		}
		changes = append(changes, Change{Version: version, Op: Op(plain[n]), Key: keyspace.ObjectKey(key), Object: object})
		plain = rest
	}
	return changes, nil
}

func cutSized(data []byte) (field, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	end := n + int(size)
	return data[n:end:end], data[end:], true
}
