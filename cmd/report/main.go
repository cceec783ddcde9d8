// Command report presents the result folders that loadgen writes.
package main

import (
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/report"
)

func main() { cli.Main(report.Command()) }
