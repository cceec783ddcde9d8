package main

import (
	"fmt"
	"go/build"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/plugins"
)

func TestTheDemo(t *testing.T) {
	const want = `4 nodes join, with room for one pod each
gang large: 0 of 5 pods bound
gang small: 3 of 3 pods bound
gang large: 0 of 5 pods bound
4 nodes join, with room for one pod each
gang large: 5 of 5 pods bound
`
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || out.String() != want {
		t.Errorf("got\n%s%v\nwant\n%s", &out, err, want)
	}
}

// boundByGang stands in for the API server.
type boundByGang map[string]int

func (bound boundByGang) Bind(b *engine.Binding) {
	bound[b.Pod.Labels[nameLabel]]++
	b.Done(nil)
}
func (boundByGang) Report(engine.Failure)    {}
func (boundByGang) Evict(e *engine.Eviction) { e.Done(nil) }

// Nodes, members and timeouts come in a seeded random order.
func TestAGangIsBoundWholeOrNotAtAll(t *testing.T) {
	const patience = time.Minute
	sizes := map[string]int{"a": 2, "b": 3, "c": 5}
	for seed := range uint64(200) {
		random, now, bound := rand.New(rand.NewPCG(seed, 0)), time.Unix(1, 0), boundByGang{}
		scheduler, err := engine.New(engine.Config{
			Profiles: []engine.Profile{{Plugins: append(plugins.Default(), newGangs(patience))}},
			Now:      func() time.Time { return now },
			Random:   random,
			Output:   bound,
		})
		if err != nil {
			t.Fatal(err)
		}
		timeOut := func() { now = now.Add(patience) }
		changes := []func(){timeOut, timeOut}
		for _, name := range []string{"a", "b", "c"} {
			for i := range sizes[name] {
				pod := newMember(name, i, sizes[name])
				pod.UID = types.UID(pod.Name)
				changes = append(changes, func() { scheduler.SetPod(pod) }, func() { scheduler.SetNode(newNode(pod.Name)) })
			}
		}
		random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
		changes = append(changes, func() { scheduler.SetNode(newNode("spare")) })

		for _, change := range changes {
			for change(); scheduler.Step(t.Context()); {
				continue
			}
			for name, count := range bound {
				if count != sizes[name] {
					t.Fatalf("seed %d: %d of the %d pods of gang %s are bound", seed, count, sizes[name], name)
				}
			}
		}
		if fmt.Sprint(bound) != fmt.Sprint(sizes) {
			t.Fatalf("seed %d: bound %v with room for all of %v", seed, bound, sizes)
		}
	}
}

// Go would let this folder import them, but no other module.
func TestNothingInternalIsImported(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range slices.Concat(pkg.Imports, pkg.TestImports) {
		if slices.Contains(strings.Split(path, "/"), "internal") {
			t.Errorf("%s is imported; export what the example needs", path)
		}
	}
}
