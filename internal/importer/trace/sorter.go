package trace

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"time"
)

// pod is a row of the source, with its times as they are there.
type pod struct {
	at, lifetime   time.Duration
	line, workload int64
	requests       amounts
}

const podBytes = 8 * (4 + len(amounts{}))

func (p *pod) words() [podBytes / 8]*int64 {
	r := &p.requests
	return [...]*int64{(*int64)(&p.at), (*int64)(&p.lifetime), &p.line, &p.workload, &r[0], &r[1], &r[2], &r[3]}
}

func inOrder(a, b pod) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.line, b.line)) }

// sorter orders any number of pods in a fixed amount of memory: it writes sorted runs to a file, and merges them.
type sorter struct {
	file *os.File
	out  *bufio.Writer
	// run is sorted and written whenever it is full.
	run   []pod
	count int
}

// newSorter keeps its file in dir, since the temporary folder may itself be memory. close must follow.
func newSorter(dir string, runLength int) (*sorter, error) {
	file, err := os.CreateTemp(dir, ".sorting-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // So it goes with the process, however that ends. Where it cannot, close tries again.
	return &sorter{file: file, out: bufio.NewWriter(file), run: make([]pod, 0, runLength)}, nil
}

func (s *sorter) close() {
	s.file.Close()
	os.Remove(s.file.Name())
}

func (s *sorter) add(p pod) {
	s.count++
	if s.run = append(s.run, p); len(s.run) == cap(s.run) {
		s.spill()
	}
}

func (s *sorter) spill() {
	slices.SortFunc(s.run, inOrder)
	for i := range s.run {
		encoded := s.out.AvailableBuffer()
		for _, word := range s.run[i].words() {
			encoded = binary.LittleEndian.AppendUint64(encoded, uint64(*word))
		}
		_, _ = s.out.Write(encoded) // Flush returns any error.
	}
	s.run = s.run[:0]
}

// cursor is the next pod of a run.
type cursor struct {
	pod
	in   *bufio.Reader
	left int
}

func (c *cursor) advance() error {
	encoded, err := c.in.Peek(podBytes)
	if err != nil {
		return err
	}
	for i, word := range c.words() {
		*word = int64(binary.LittleEndian.Uint64(encoded[8*i:]))
	}
	c.left--
	_, err = c.in.Discard(podBytes)
	return err
}

// each visits all pods by their arrival, and those of one moment by their line. It comes once, after the last add.
func (s *sorter) each(visit func(pod) error) error {
	s.spill()
	if err := s.out.Flush(); err != nil {
		return err
	}
	length := cap(s.run)
	s.run = nil
	// The runs share as much buffer as one of them took.
	buffer := podBytes * max(1, length/(s.count/length+1))
	var next []*cursor
	enqueue := func(c *cursor) error {
		err := c.advance()
		place, _ := slices.BinarySearchFunc(next, c, func(a, b *cursor) int { return inOrder(b.pod, a.pod) })
		next = slices.Insert(next, place, c)
		return err
	}
	for first := 0; first < s.count; first += length {
		left := min(length, s.count-first)
		run := io.NewSectionReader(s.file, int64(first*podBytes), int64(left*podBytes))
		if err := enqueue(&cursor{in: bufio.NewReaderSize(run, buffer), left: left}); err != nil {
			return err
		}
	}
	for len(next) > 0 {
		earliest := next[len(next)-1]
		next = next[:len(next)-1]
		err := visit(earliest.pod)
		if err == nil && earliest.left > 0 {
			err = enqueue(earliest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
