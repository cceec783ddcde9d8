package plots

import (
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

func TestTheCapacityFigureCallsFakeapiAnUpperBound(t *testing.T) {
	p, err := profile.Load("basic", profile.Overrides{Nodes: []int{500, 2000, 5000}})
	if err != nil {
		t.Fatal(err)
	}
	objective, _ := capacity.ParseObjective("p99<100ms")
	study, err := capacity.NewStudy(p, capacity.Request{Objective: objective, Budget: time.Hour, MinRate: 20})
	if err != nil {
		t.Fatal(err)
	}
	run := result.Run{Profile: "basic"}
	var cells []result.Cell
	study.Describe(&run)
	for points := study.Next(nil); len(points) > 0; points = study.Next(cells) {
		for _, point := range points {
			busy := float64(point.Rate) * float64(point.Nodes+2000) / 2e7
			cell := result.Cell{Point: point, Valid: true, PodsPerSecond: 2000, LatencyMs: &result.Latency{P99: 5/max(1-busy, 0.01) + 10*busy, Samples: 900}}
			if point.Nodes == 500 {
				cell.Bottleneck = &result.Bottleneck{Limit: result.LimitCPU}
			}
			run.Planned, cells = append(run.Planned, point), append(cells, cell)
		}
	}
	for _, server := range []*result.APIServer{nil, {Kind: "kube-apiserver"}} {
		run.APIServer = server
		figures, err := Draw(run, []result.Setting{{Valid: cells}})
		if err != nil || len(figures) != 1 {
			t.Fatalf("%d figures, %v", len(figures), err)
		}
		if f := figures[0]; !IsFigureFile(f.Name+".png") || strings.Contains(f.Title, "upper bound") != (server == nil) {
			t.Errorf("on %v, %s is called %q", server, f.Name, f.Title)
		}
	}
}
