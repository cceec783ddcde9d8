package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const mostDifferencesNamed = 10

// clusterAndLoad are the keys of a profile that must agree.
var clusterAndLoad = []string{
	"cluster", "kubelets", "objects", "templates", "workloads", "load", "faults",
	"deployments", "prepare", "steps", "autoscaler", "descheduler", "traffic",
}

// match pairs the settings of two sweeps, or names what keeps them from comparing.
func match(base, next *result.Folder) ([]result.Pairing, error) {
	var profiles [2]map[string]json.RawMessage
	for i, f := range []*result.Folder{base, next} {
		if f.Run.Comparison != nil || f.Run.Capacity != nil {
			return nil, fmt.Errorf("%s is a comparison or a capacity search, whose answer report show prints: give two results of loadgen run", f.Dir)
		}
		text, path, err := f.Profile()
		if err != nil {
			return nil, err
		}
		if err = yamldoc.CheckAliases(text); err == nil {
			err = yaml.Unmarshal(text, &profiles[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; restore it from a copy", path, err)
		}
	}
	pairings, differences := matchSettings(settingsOf(base), settingsOf(next))
	for _, key := range clusterAndLoad {
		differences = append(differences, differ(key, profiles[0][key], profiles[1][key])...)
	}
	if more := len(differences) - mostDifferencesNamed; more > 0 {
		differences = append(differences[:mostDifferencesNamed], fmt.Sprintf("and %d more", more))
	}
	if differences != nil {
		return nil, fmt.Errorf("%s and %s do not have the same cluster and load; run both with one profile and the same axes:\n  %s",
			base.Dir, next.Dir, strings.Join(differences, "\n  "))
	}
	return pairings, nil
}

func settingsOf(f *result.Folder) (settings []sweep.Point) {
	for _, point := range f.Run.Planned {
		if setting := atRepeat(point, 0); !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	return settings
}

// schedulerAxes each clear one axis that says who schedules. The percentage is first, since it may follow from the configuration.
var schedulerAxes = []func(*sweep.Point){
	func(p *sweep.Point) { p.Percentage = 0 },
	func(p *sweep.Point) { p.Scheduler = "" },
	func(p *sweep.Point) { p.Config = "" },
	func(p *sweep.Point) { p.Workers = 0 },
	func(p *sweep.Point) { p.Race = sweep.Race{} },
}

// matchSettings lets the sides differ on any of the scheduler's axes that neither sweeps.
func matchSettings(base, next []sweep.Point) (pairings []result.Pairing, unmatched []string) {
	baseKeys, newKeys := slices.Clone(base), slices.Clone(next)
	for _, erase := range schedulerAxes {
		if sweeps(baseKeys, erase) || sweeps(newKeys, erase) {
			continue
		}
		for _, keys := range [][]sweep.Point{baseKeys, newKeys} {
			for i := range keys {
				erase(&keys[i])
			}
		}
	}
	for i, key := range baseKeys {
		if j := slices.Index(newKeys, key); j >= 0 {
			pairings = append(pairings, result.Pairing{Base: base[i], New: next[j]})
		} else {
			unmatched = append(unmatched, "only the base has "+base[i].Label())
		}
	}
	for j, key := range newKeys {
		if !slices.Contains(baseKeys, key) {
			unmatched = append(unmatched, "only the new one has "+next[j].Label())
		}
	}
	return pairings, unmatched
}

// sweeps says that some settings differ on that axis alone.
func sweeps(settings []sweep.Point, erase func(*sweep.Point)) bool {
	distinct := map[sweep.Point]bool{}
	for _, setting := range settings {
		erase(&setting)
		distinct[setting] = true
	}
	return len(distinct) < len(settings)
}

// differ names the places at which two JSON values part.
func differ(path string, a, b json.RawMessage) (places []string) {
	// A trace is known by its digest, wherever it lies.
	if bytes.Equal(a, b) || path == "load.timeout" || path == "load.arrival.file" {
		return nil
	}
	inA, inB := parts(a), parts(b)
	if inA == nil || inB == nil {
		return []string{fmt.Sprintf("%s: %.60s, and then %.60s", path, cmp.Or(string(a), "none"), cmp.Or(string(b), "none"))}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(inA)), maps.Keys(inB))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		places = append(places, differ(path+"."+key, inA[key], inB[key])...)
	}
	return places
}

// parts returns the members of an object or an array, and otherwise nil.
func parts(value json.RawMessage) (members map[string]json.RawMessage) {
	var items []json.RawMessage
	if json.Unmarshal(value, &members) == nil || json.Unmarshal(value, &items) != nil {
		return members
	}
	members = map[string]json.RawMessage{}
	for i, item := range items {
		members[strconv.Itoa(i)] = item
	}
	return members
}
