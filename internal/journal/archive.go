package journal

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/pause"
)

// Archive moves a running cluster's journal from etcd to a file, so that etcd's
// size follows the cluster and not the length of the run. It serves one goroutine.
type Archive struct {
	reader Reader
	file   *os.File
	// The file's first size bytes hold, each after its length, the records with keys below next.
	size int64
	next string
	// Keys below kept are deleted. Until etcd compacts them, a range over them is slow.
	kept string
}

// NewArchive creates the file at path. Close must follow.
func NewArchive(reader Reader, path string) (*Archive, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &Archive{reader: reader, file: file, next: reader.Prefix.Journal(), kept: reader.Prefix.Journal()}, nil
}

// Close leaves the file.
func (a *Archive) Close() error { return a.file.Close() }

// Trim saves the journal's records, and deletes from etcd those that are saved.
// After a failure nothing is lost, and the next call goes on from there.
func (a *Archive) Trim(ctx context.Context) error {
	// etcd commits nothing else while it deletes, so the steps are short, and apart.
	const step, rest = 64, 5 * time.Millisecond
	end := clientv3.GetPrefixRangeEnd(a.reader.Prefix.Journal())
	for {
		page, err := a.reader.KV.Get(ctx, a.next, clientv3.WithRange(end), clientv3.WithLimit(step))
		if err != nil || len(page.Kvs) == 0 {
			return err
		}
		var records []byte
		for _, record := range page.Kvs {
			records = append(binary.LittleEndian.AppendUint32(records, uint32(len(record.Value))), record.Value...)
		}
		if _, err := a.file.WriteAt(records, a.size); err != nil {
			return err
		}
		a.size, a.next = a.size+int64(len(records)), string(page.Kvs[len(page.Kvs)-1].Key)+"\x00"
		if _, err := a.reader.KV.Delete(ctx, a.kept, clientv3.WithRange(a.next)); err != nil {
			return err
		}
		if a.kept = a.next; !page.More {
			return nil
		}
		if err := pause.For(ctx, rest); err != nil {
			return err
		}
	}
}

// History yields every change, saved or still in etcd, oldest first. It comes after Fence.
func (a *Archive) History(ctx context.Context) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		saved := bufio.NewReader(io.NewSectionReader(a.file, 0, a.size))
		for {
			changes, err := readSaved(saved)
			if errors.Is(err, io.EOF) {
				a.reader.historyFrom(ctx, a.next)(yield)
				return
			}
			if err != nil {
				yield(Change{}, fmt.Errorf("the saved journal %s: %w", a.file.Name(), err))
				return
			}
			for _, change := range changes {
				if !yield(change, nil) {
					return
				}
			}
		}
	}
}

func readSaved(saved io.Reader) ([]Change, error) {
	var size uint32
	if err := binary.Read(saved, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	record := make([]byte, size)
	if _, err := io.ReadFull(saved, record); err != nil {
		return nil, errTruncated
	}
	return Decode(record)
}
