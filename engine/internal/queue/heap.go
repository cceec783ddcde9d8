package queue

import "container/heap"

// line is a heap of items that know their position in it.
type line[T any] struct {
	items  []*Item[T]
	before func(a, b *Item[T]) bool
}

func (l *line[T]) add(item *Item[T]) {
	item.line = l
	heap.Push(l, item)
}

func (l *line[T]) remove(item *Item[T]) {
	heap.Remove(l, item.position)
	item.line = nil
}

// first returns nil when the line is empty.
func (l *line[T]) first() *Item[T] {
	if len(l.items) == 0 {
		return nil
	}
	return l.items[0]
}

func (l *line[T]) Len() int           { return len(l.items) }
func (l *line[T]) Less(i, j int) bool { return l.before(l.items[i], l.items[j]) }

func (l *line[T]) Swap(i, j int) {
	l.items[i], l.items[j] = l.items[j], l.items[i]
	l.items[i].position, l.items[j].position = i, j
}

func (l *line[T]) Push(x any) {
	item := x.(*Item[T])
	item.position, l.items = len(l.items), append(l.items, item)
}

func (l *line[T]) Pop() any {
	last := len(l.items) - 1
	item := l.items[last]
	l.items[last], l.items = nil, l.items[:last]
	return item
}
