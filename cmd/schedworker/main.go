// Command schedworker is Podstorm's scheduler. It runs against any Kubernetes API server.
package main

import (
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/schedworker"
)

func main() { cli.Main(schedworker.Command()) }
