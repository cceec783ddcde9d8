// Command loadgen runs scheduling benchmarks.
package main

import (
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/loadgen"
	"github.com/podstorm/podstorm/internal/runner"
)

func main() {
	runner.ServeIfChild()
	cli.Main(loadgen.Command())
}
