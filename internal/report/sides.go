package report

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// savedSides is what a comparison's saved profile holds of the files in its flags.
type savedSides struct {
	Configs  map[string]json.RawMessage `json:"configs"`
	Binaries map[string]string          `json:"binaries"`
	Commands map[string][]string        `json:"commands"`
}

// sidesOf is empty unless f is a comparison with a readable profile.
func sidesOf(f *result.Folder) savedSides {
	var saved struct {
		Scheduler savedSides `json:"scheduler"`
	}
	if text, _, err := f.Profile(); f.Run.Comparison == nil || err != nil || yamldoc.CheckAliases(text) != nil || yaml.Unmarshal(text, &saved) != nil {
		return savedSides{}
	}
	return saved.Scheduler
}

var comparedSides = []string{"base", "new"}

func sideFile(side string) string { return side + "-config.yaml" }

// files has each side's configuration by its name in the folder, since loadgen compare takes them only as files.
func (s savedSides) files() map[string][]byte {
	files := map[string][]byte{}
	for _, side := range comparedSides {
		if text, err := yaml.JSONToYAML(s.Configs[side]); s.Configs[side] != nil && err == nil {
			files[sideFile(side)] = text
		}
	}
	return files
}

// flags names both sides as seen from the folder.
func (s savedSides) flags() (flags []string) {
	for _, side := range comparedSides {
		if s.Configs[side] != nil {
			flags = append(flags, "--"+side+"-config", sideFile(side))
		}
		if path := s.Binaries[side+"-"+sweep.KubeScheduler]; path != "" {
			flags = append(flags, "--"+side+"-binary", path)
		}
		if words := s.Commands[side+"-"+sweep.Schedworker]; len(words) > 0 {
			flags = append(flags, "--"+side+"-binary", words[0])
		}
	}
	return flags
}

func isSideFlag(argument string) bool {
	return strings.HasPrefix(argument, "--base-") || strings.HasPrefix(argument, "--new-")
}
