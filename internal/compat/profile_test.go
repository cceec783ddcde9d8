package compat

import (
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/loadgen"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/profile/schematest"
	"github.com/podstorm/podstorm/internal/result"
)

// The result is a run of the profile, so its profile.yaml and its plan say what the profile meant then.
func TestProfilesMeanWhatTheyMeant(t *testing.T) {
	eachFormat(t, func(t *testing.T, dir string) {
		validate := schematest.Compile(t, execute(t, loadgen.Command(), []string{"schema"}, cli.OK))
		meant, err := yaml.YAMLToJSON(read(t, dir, "result/profile.yaml"))
		must(t, err)
		folder, err := result.Open(filepath.Join(dir, "result"))
		must(t, err)

		for _, name := range []string{"profile/shop.yaml", "result/profile.yaml"} {
			path := filepath.Join(dir, name)
			must(t, validate(read(t, path)))
			means, err := yaml.YAMLToJSON(execute(t, loadgen.Command(), []string{"check", path, "--resolved"}, cli.OK))
			must(t, err)
			wantKept(t, name, meant, means)

			p, err := profile.Load(path, profile.Overrides{})
			must(t, err)
			cells := p.Cells()
			for _, planned := range folder.Run.Planned {
				if len(cells) != len(folder.Run.Planned) || !slices.Contains(cells, planned) {
					t.Errorf("%s had the cell %s, and has %v", name, planned.ID(), cells)
				}
			}
		}
	})
}
