package plugins_test

import (
	"fmt"
	"testing"

	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

func TestEachOfManyResourcesKeepsItsOwnReason(t *testing.T) {
	const resources = 30
	a := newAlone(t, plugins.NodeResourcesFit, plugins.Args{})
	a.SetNode(fixture.Node("n", "cpu=1", ""))
	for i := range 3 * resources {
		name := fmt.Sprint("example.com/slot-", i*7%resources)
		if got := a.explain(fixture.Pod("p", name+"=1")).Rejected["n"]; got.String() != "Insufficient "+name {
			t.Errorf("a pod that asks for %s: %v", name, got)
		}
	}
}
