// Command loadgen runs scheduling benchmarks.
package main

import (
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/loadgen"
	"github.com/podstorm/podstorm/internal/roles"
)

func main() {
	roles.ServeIfChild()
	cli.Main(loadgen.Command())
}
