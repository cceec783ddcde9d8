package result

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	runFile       = "run.json"
	profileFile   = "profile.yaml"
	cellsDir      = "cells"
	cellFile      = "cell.json"
	histogramFile = "latency.hlog"

	dirMode, fileMode = 0o755, 0o644

	// largestFile is far above the cell.json of a storm that lasts for days.
	largestFile = 256 << 20
)

func cellDir(dir string, point sweep.Point) string {
	return filepath.Join(dir, cellsDir, point.ID())
}

// checkPlan makes sure that each planned cell has a folder of its own inside cells/.
func checkPlan(planned []sweep.Point) error {
	seen := make(map[string]bool, len(planned))
	for _, point := range planned {
		id := point.ID()
		if strings.ContainsAny(id, `/\`) || strings.ContainsFunc(id, unicode.IsControl) {
			return fmt.Errorf("planned cell %q cannot name a folder", id)
		}
		if point.Nodes < 0 || point.Percentage < 0 || point.Workers < 0 || point.Repeat < 0 || point.BestOf < 0 || point.StalenessMs < 0 || point.Fullness < 0 {
			return fmt.Errorf("planned cell %s has a negative value", id)
		}
		if seen[id] {
			return fmt.Errorf("cell %s is planned twice", id)
		}
		seen[id] = true
	}
	return nil
}
