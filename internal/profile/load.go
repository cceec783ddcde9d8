package profile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/yamldoc"
	"github.com/podstorm/podstorm/profiles"
)

// Overrides replace a profile's settings. Nil leaves a setting alone.
type Overrides struct {
	// Pods also clears the profile's duration, so that every cell offers this many.
	Pods, Repeats, Generators   *int
	Seed                        *uint64
	Nodes, Percentages, Workers []int
	Rates                       []sweep.Rate
	Schedulers                  []string
	RaceAxes
	// Configs are paths, or the word default.
	Configs  []string
	Binaries []string
	Events   *bool
	// Kubelets, if true, keeps the profile's settings for them or takes the defaults.
	Kubelets *bool

	// detached is set for text whose files are out of reach.
	detached bool
}

// Summary describes a built-in profile.
type Summary struct{ Name, Description string }

// BuiltIn lists the built-in profiles by name.
func BuiltIn() ([]Summary, error) {
	var summaries []Summary
	for _, name := range profiles.Names() {
		p, err := Load(name, Overrides{})
		if err != nil {
			return nil, err
		}
		summaries = append(summaries, Summary{name, p.Description})
	}
	return summaries, nil
}

// Load reads the built-in profile of that name, or else the file at that path.
// Its error lists every problem, each with its position or its flag.
func Load(nameOrPath string, o Overrides) (*Profile, error) {
	path, read := nameOrPath, readFile
	if slices.Contains(profiles.Names(), nameOrPath) {
		path, read = nameOrPath+".yaml", profiles.Files.ReadFile
	}
	text, err := read(path)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(path, `/\`) {
		return nil, fmt.Errorf("%q is neither a file nor a built-in profile: %s", path, yamldoc.Suggest(stem(path), profiles.Names()))
	}
	if err != nil {
		return nil, err
	}
	return parse(path, text, read, o)
}

// LoadResolved reads what Resolved wrote. It opens no file, since the text may come from another host.
func LoadResolved(text []byte) (*Profile, error) {
	refuse := func(string) ([]byte, error) { return nil, errors.New("a resolved profile names no files") }
	return parse("profile.yaml", text, refuse, Overrides{detached: true})
}

func readFile(path string) ([]byte, error) { return textfile.Read(path, yamldoc.MaxBytes) }

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// file is a profile as written. The type of a manifest depends on its keys, so it is decoded later.
type file struct {
	Profile
	Objects   []yamldoc.Value          `json:"objects"`
	Templates map[string]yamldoc.Value `json:"templates"`
	Prepare   []writtenStep            `json:"prepare"`
	Steps     []writtenStep            `json:"steps"`
	Scheduler writtenScheduler         `json:"scheduler"`
}

type writtenScheduler struct {
	Events   bool                     `json:"events"`
	Configs  map[string]yamldoc.Value `json:"configs"`
	Binaries map[string]string        `json:"binaries"`
	Commands map[string][]string      `json:"commands"`
}

// loader completes and checks a profile beside the document that it came from.
type loader struct {
	*Profile
	report    *yamldoc.Report
	root      yamldoc.Value
	overrides Overrides
	read      func(path string) ([]byte, error)
	files     map[string]parsedFile
	declared  declared
	trace     traceFacts
}

func parse(path string, text []byte, read func(string) ([]byte, error), o Overrides) (*Profile, error) {
	report := &yamldoc.Report{}
	root, ok := onlyDocument(report, path, text)
	if !ok {
		return nil, report.Err()
	}
	var written file
	root.Decode(&written)
	written.Profile.Prepare, written.Profile.Steps = stepsOf(written.Prepare), stepsOf(written.Steps)

	l := &loader{Profile: &written.Profile, report: report, root: root, overrides: o, read: read, files: map[string]parsedFile{}}
	l.name(path)
	l.kubelets()
	l.objects(written.Objects)
	l.templates()
	l.pools()
	l.placements()
	l.workloads()
	l.offer()
	l.binaries(written.Scheduler.Binaries)
	l.commands(written.Scheduler.Commands)
	l.scheduler(written.Scheduler.Events)
	l.sweep()
	l.thresholds()
	l.checkCommands()
	l.faults()
	l.deployments()
	l.steps()
	l.autoscaler()
	l.descheduler()
	l.traffic()
	if err := report.Err(); err != nil {
		return nil, err
	}
	p := written.Profile // A copy, which lets go of the document.
	if err := p.checkResolved(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &p, nil
}

// checkResolved refuses a profile that would outgrow the size limits when saved with its defaults.
func (p *Profile) checkResolved() error {
	if fits, err := yamldoc.Fits(p); err != nil || fits {
		return err
	}
	return errors.New("too large: the copy in its result, with manifests and defaults written out, could not be loaded again: use fewer or smaller templates")
}

func onlyDocument(report *yamldoc.Report, path string, text []byte) (root yamldoc.Value, ok bool) {
	documents, ok := report.Parse(path, text)
	switch {
	case !ok:
	case len(documents) == 0:
		report.Flag(path).Problemf("the file is empty: a profile needs cluster, templates, workloads and load")
	case documents[0].Key("kind").Exists() && !documents[0].Key("cluster").Exists():
		documents[0].Problemf("this is a Kubernetes manifest, not a profile: use it in one, as templates: {web: {file: %s}}", filepath.Base(path))
	default:
		for _, extra := range documents[1:] {
			extra.Problemf("a profile is one YAML document: remove the --- above, or move this one to a file of its own")
		}
		return documents[0], true
	}
	return root, false
}

const maxNameLength = 63

var unsafeInName = regexp.MustCompile(`^[^A-Za-z0-9]+|[^A-Za-z0-9._-]+`)

// safeName reduces text to what can be part of a folder's name.
func safeName(text string) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(text, "-"), "-")
	return name[:min(len(name), maxNameLength)]
}

func checkSafeName(at yamldoc.Value, name string) {
	if name == "" || unsafeInName.MatchString(name) || len(name) > maxNameLength {
		at.Problemf("use up to %d letters, digits, '.', '_' and '-', starting with a letter or digit", maxNameLength)
	}
}

func (l *loader) name(path string) {
	l.Name = cmp.Or(l.Name, safeName(stem(path)), "profile")
	checkSafeName(l.root.Key("name"), l.Name)
}
