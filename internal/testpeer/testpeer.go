// Package testpeer finds the real programs, such as kubectl, that tests run Podstorm against.
package testpeer

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of the program on PATH. Without it the test is
// skipped, or fails if CI is set: there a skip would pass unnoticed.
func Find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	switch {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("%s must be on PATH when CI is set: %v", program, err)
	default:
		t.Skipf("%s is not on PATH", program)
	}
	return path
}
