// Package cli holds what the four commands share: exit codes, signals and layered settings.
package cli

import "errors"

// Code is a process exit code. Users' scripts rely on the values.
type Code int

// The exit codes of every command.
const (
	OK          Code = 0
	Failed      Code = 1
	BadInput    Code = 2
	No          Code = 3
	Invalid     Code = 4
	Interrupted Code = 130
)

type codedError struct {
	error
	code Code
}

func (e codedError) Unwrap() error { return e.error }

// WithCode makes err end the command with code. It returns nil for a nil err.
func WithCode(code Code, err error) error {
	if err == nil {
		return nil
	}
	return codedError{err, code}
}

func codeOf(err error) Code {
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	return Failed
}
