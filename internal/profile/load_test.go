package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/profiles"
)

// minimal has a key to a line, so that a test can replace one and know its position.
var minimal = []string{
	"cluster: {pools: [{nodes: 10}]}",
	"templates: {web: {kind: Pod, spec: {containers: [{name: c, image: i}]}}}",
	"workloads: [{template: web}]",
	"load: {pods: 100}",
}

// with returns the minimal profile with lines replacing those of the same key, or added.
func with(lines ...string) string {
	all := slices.Clone(minimal)
	for _, line := range lines {
		key, _, _ := strings.Cut(line, ":")
		if i := slices.IndexFunc(all, func(old string) bool { return strings.HasPrefix(old, key+":") }); i >= 0 {
			all[i] = line
		} else {
			all = append(all, line)
		}
	}
	return strings.Join(all, "\n") + "\n"
}

// loadFiles loads p.yaml from a folder of these files.
func loadFiles(t *testing.T, files map[string]string, o Overrides) (*Profile, error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load("p.yaml", o)
}

func loadText(text string, o Overrides) (*Profile, error) {
	return parse("p.yaml", []byte(text), func(string) ([]byte, error) { return nil, os.ErrNotExist }, o)
}

func mustLoad(t *testing.T, text string, o Overrides) *Profile {
	t.Helper()
	p, err := loadText(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func resolved(t *testing.T, p *Profile) string {
	t.Helper()
	text, err := p.Resolved()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDefaults(t *testing.T) {
	explicit := with(
		"name: p", "seed: 1", "repeats: 1",
		"cluster: {pools: [{name: pool1, nodes: 10, resources: {cpu: 4, memory: 32Gi}, maxPods: 110, zones: [zone-a, zone-b, zone-c]}]}",
		"workloads: [{template: web, name: web, weight: 1, expect: bind}]",
		"load: {pods: 100, warmup: 0, arrival: {shape: constant}, backlog: 2000, timeout: 30s}",
		"sweep: {nodes: 10, percentageOfNodesToScore: 0, rate: max, workers: 1, scheduler: schedworker}",
	)
	if got, want := resolved(t, mustLoad(t, with(), Overrides{})), resolved(t, mustLoad(t, explicit, Overrides{})); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if p := mustLoad(t, with("seed: 0"), Overrides{}); p.Seed != 0 {
		t.Errorf("seed 0 became %d", p.Seed)
	}
}

func TestOverridesReplaceTheProfiles(t *testing.T) {
	text := with("load: {pods: 100, duration: 1s}", "sweep: {nodes: [1, 2], rate: 5, workers: 3}")
	p := mustLoad(t, text, Overrides{
		Pods: new(70), Repeats: new(2), Seed: new(uint64(0)),
		Nodes: []int{30, 20}, Percentages: []int{5}, Rates: []sweep.Rate{10, sweep.Max}, Workers: []int{1},
	})
	if p.Seed != 0 || p.Load.PodsAt(10) != 70 {
		t.Errorf("seed %d, %d pods", p.Seed, p.Load.PodsAt(10))
	}
	var got []string
	for _, cell := range p.Cells() {
		got = append(got, fmt.Sprintf("%d:%v/%d/%d", cell.Repeat, cell.Rate, cell.Nodes, cell.Percentage))
	}
	if want := "0:10/30/5 0:10/20/5 0:max/30/5 0:max/20/5 1:10/30/5 1:10/20/5 1:max/30/5 1:max/20/5"; strings.Join(got, " ") != want {
		t.Errorf("cells are %v, want %s", got, want)
	}
	if got := *p.SchedulerConfig(p.Cells()[0]).PercentageOfNodesToScore; got != 5 {
		t.Errorf("the scheduler gets percentage %d", got)
	}
}

func TestPodsAt(t *testing.T) {
	for _, c := range []struct {
		load string
		rate sweep.Rate
		want int
	}{
		{"{pods: 100}", 7, 100},
		{"{duration: 1500ms}", 1000, 1500},
		{"{pods: 100, duration: 2s}", 10, 20},
		{"{pods: 100, duration: 2s}", 1000, 100},
		{"{pods: 100, duration: 2s}", sweep.Max, 100},
	} {
		if got := mustLoad(t, with("load: "+c.load), Overrides{Rates: []sweep.Rate{c.rate}}).Load.PodsAt(c.rate); got != c.want {
			t.Errorf("%s at %v: %d pods, want %d", c.load, c.rate, got, c.want)
		}
	}
}

func TestBuiltInProfilesLoadUnderTheirNames(t *testing.T) {
	summaries, err := BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"basic", "quick", "tuning"} {
		if !slices.ContainsFunc(summaries, func(s Summary) bool { return s.Name == name }) {
			t.Errorf("%s is not built in", name)
		}
	}
	for _, summary := range summaries {
		if p, err := Load(summary.Name, Overrides{}); err != nil || p.Name != summary.Name || summary.Description == "" {
			t.Errorf("%+v: %v", summary, err)
		}
	}
	if _, err := Load("quik", Overrides{}); err == nil || !strings.Contains(err.Error(), `did you mean "quick"?`) {
		t.Errorf("a misspelt name gives %v", err)
	}
}

func TestNameComesFromTheFile(t *testing.T) {
	for file, want := range map[string]string{"my shop (2).yaml": "my-shop-2", ".hidden.yml": "hidden", "店.yaml": "profile"} {
		path := filepath.Join(t.TempDir(), file)
		if err := os.WriteFile(path, []byte(with()), 0o600); err != nil {
			t.Fatal(err)
		}
		if p, err := Load(path, Overrides{}); err != nil || p.Name != want {
			t.Errorf("%s: got %+v, %v; want the name %s", file, p, err, want)
		}
	}
}

func TestWindowsFileReadsLikeACleanOne(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll("---\n"+with()+"---\n", "\n", "\r\n"), ""), "\x00") + "\x00"
	got, err := loadFiles(t, map[string]string{"p.yaml": wide}, Overrides{})
	if want := mustLoad(t, with(), Overrides{}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// FuzzLoad holds that whatever loads can be saved, and then loads as the same.
func FuzzLoad(f *testing.F) {
	for _, name := range profiles.Names() {
		text, err := profiles.Files.ReadFile(name + ".yaml")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Add(with("load: {duration: 1m, arrival: {shape: ramp, from: 0.25}}", "sweep: {rate: 0.5}", "seed: 0"))
	f.Add(with("cluster: {pools: [{nodes: 1, labels: {a: 1.10, b: }, taints: [{key: k, effect: NoExecute}]}], placed: [{template: web, perNode: 1}]}"))
	for _, c := range problemCases {
		f.Add(with(c.line))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := loadText(text, Overrides{})
		if err != nil {
			return
		}
		first := resolved(t, p)
		if second := resolved(t, mustLoad(t, first, Overrides{})); first != second {
			t.Errorf("saved as\n%s\nand then as\n%s", first, second)
		}
	})
}
