package process

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// roleCommand is the first argument of every child; the role's name is the second.
const roleCommand = "role"

// Servable is a Role of any type.
type Servable interface {
	name() string
	serve(lifeline io.Reader, parent io.Writer) error
}

// canServe records that this binary looks for its role when it starts. One
// that did not would run its main in every child, each starting more.
var canServe atomic.Bool

// ServeIfChild must be the first call in main, and in TestMain. In a child it
// runs the role and exits; otherwise it returns at once.
func ServeIfChild(roles ...Servable) {
	canServe.Store(true)
	if len(os.Args) != 3 || os.Args[1] != roleCommand || !isPipe(os.Stdin) {
		return
	}
	name := os.Args[2]
	setProcessName("podstorm-" + name)
	// Whatever a library prints belongs in the log, not in the ready line.
	parent := os.Stdout
	os.Stdout = os.Stderr

	for _, role := range append([]Servable{janitor{}}, roles...) {
		if role.name() == name {
			exit(role.serve(os.Stdin, parent))
		}
	}
	exit(fmt.Errorf("this binary has no role %q", name))
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
