package worker

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// backlog is a FIFO that never blocks, so that the scheduler never waits for the API server.
type backlog[T any] struct {
	mu    sync.Mutex
	items []T
	ready chan struct{}
}

func newBacklog[T any]() *backlog[T] { return &backlog[T]{ready: make(chan struct{}, 1)} }

func (b *backlog[T]) push(item T) { b.pushWithin(math.MaxInt, item) }

// pushWithin reports whether fewer than limit items were waiting, and otherwise leaves item out.
func (b *backlog[T]) pushWithin(limit int, item T) bool {
	b.mu.Lock()
	room := len(b.items) < limit
	if room {
		b.items = append(b.items, item)
	}
	b.mu.Unlock()
	b.signal()
	return room
}

func (b *backlog[T]) pushAfter(delay time.Duration, item T) {
	time.AfterFunc(delay, func() { b.push(item) })
}

func (b *backlog[T]) signal() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// serve hands out whatever is waiting, at most limit items at a time, until ctx ends.
func (b *backlog[T]) serve(ctx context.Context, limit int, handle func([]T)) {
	for ctx.Err() == nil {
		if items := b.take(limit); len(items) > 0 {
			handle(items)
			continue
		}
		select {
		case <-b.ready:
		case <-ctx.Done():
		}
	}
}

func (b *backlog[T]) take(limit int) []T {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := min(limit, len(b.items))
	taken := slices.Clone(b.items[:n])
	clear(b.items[:n])
	if b.items = b.items[n:]; len(b.items) > 0 {
		b.signal() // for the next idle server
	}
	return taken
}
