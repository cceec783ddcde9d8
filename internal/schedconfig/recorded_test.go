package schedconfig

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

func recorded(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// understand returns the only profile's plugins, written as they were recorded, and their arguments.
func understand(t *testing.T, name string) (listing, arguments string) {
	t.Helper()
	config, err := LoadHonoured("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	profile := append(config.Profiles, configv1.KubeSchedulerProfile{})[0]
	r, sets := new(resolver), ptr.Deref(profile.Plugins, configv1.Plugins{})
	args := builtinArgs{Args: r.arguments("", profile.PluginConfig, nil).WithDefaults()}
	chosen := r.merge("", &sets, newCatalog(args.Args, nil))
	for _, set := range pointSets(&sets) {
		listing += string(set.point) + ":"
		for _, name := range chosen.at[set.point] {
			if listing += " " + name; set.point == engine.Score {
				listing += fmt.Sprint("=", max(1, chosen.weights[name]))
			}
		}
		listing += "\n"
	}
	for name := range upstreamPoints {
		if typed := args.of(name); typed != nil {
			typed.GetObjectKind().SetGroupVersionKind(configv1.SchemeGroupVersion.WithKind(name + "Args"))
		}
	}
	text, err := json.Marshal(args.Args)
	if err != nil {
		t.Fatal(err)
	}
	return listing, string(text)
}

func TestPluginsAndDefaultsAreKubeSchedulers(t *testing.T) {
	for _, name := range []string{"default", "tuned", "bare"} {
		want := recorded(t, name+".plugins.txt")
		listing, arguments := understand(t, name+".yaml")
		listingOfCompleted, wantArguments := understand(t, name+".completed.yaml")
		if listing != want || listingOfCompleted != want {
			t.Errorf("%s: got\n%s\nand, once completed,\n%s\nwant\n%s", name, listing, listingOfCompleted, want)
		}
		if arguments != wantArguments {
			t.Errorf("%s: got arguments\n%s\nwant\n%s", name, arguments, wantArguments)
		}
	}
}

func TestProfilesAreRefusedWhereKubeSchedulerFails(t *testing.T) {
	for line := range strings.Lines(recorded(t, "profiles.txt")) {
		outcome, profiles, _ := strings.Cut(strings.TrimSpace(line), " ")
		var report yamldoc.Report
		documents, _ := report.Parse("s.yaml", []byte("profiles: ["+profiles+"]"))
		config := DecodeHonoured(documents[0])
		if err := report.Err(); (err == nil) != (outcome == "starts") {
			t.Errorf("kube-scheduler %s with %s; got %v", outcome, profiles, err)
		} else if err == nil {
			settings, _ := Resolve(config, Host{})
			if _, err := engine.NewFramework(cluster.New(), settings.Profiles[0]); err != nil {
				t.Errorf("%s: %v", profiles, err)
			}
		}
	}
}

// A step that only the engine's plugin has would otherwise be lost to any configuration.
func TestTheDefaultProfileRunsEveryStepOfEveryPlugin(t *testing.T) {
	settings, err := Resolve(nil, Host{})
	if err != nil {
		t.Fatal(err)
	}
	for _, builtin := range plugins.Builtins(plugins.Args{}) {
		plugin := builtin.New(cluster.New())
		for _, point := range engine.PointsOf(plugin) {
			if !slices.Contains(settings.Profiles[0].Points[point], plugin.Name()) {
				t.Errorf("%s does not run at %s", builtin.Name, point)
			}
		}
	}
}
