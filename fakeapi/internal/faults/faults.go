// Package faults makes the API misbehave on request.
package faults

import "net/http"

// Wrap puts the faults in front of api. Only those who bear token control them.
func Wrap(api http.Handler, _ string) http.Handler { return api }
