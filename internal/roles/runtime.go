package roles

import (
	"os"
	"runtime"
	"sync/atomic"
)

// ballast takes no memory, since nothing touches it.
var ballast atomic.Pointer[[32 << 20]byte]

// collectLess lets garbage grow by 32 MiB more than the heap would allow. A small heap
// is otherwise collected dozens of times a second, which costs a fifth of the role's CPU.
func collectLess() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast.Store(new([32 << 20]byte))
	}
}

// shareCores keeps a role to one thread of Go code on a machine with two cores for five
// processes. A second would mostly be woken to look for work, at the others' expense.
func shareCores() {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == 2 {
		runtime.GOMAXPROCS(1)
	}
}
