package schedperf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	maxFileBytes = 1 << 20
	maxWorkloads = 1_000
)

// File is a configuration: a list of test cases, each with its workloads.
type File struct {
	path string
	text []byte
	read func(path string, limit int64) ([]byte, error)
	// names are the workloads', as CASE/WORKLOAD.
	names  []string
	budget budget
}

// Open reads a configuration. The files that it names are read when a workload needs them.
func Open(path string) (*File, error) { return open(path, textfile.Read) }

func open(path string, read func(string, int64) ([]byte, error)) (*File, error) {
	text, err := read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, text: text, read: read, budget: budget{maxObjects, maxRenderings}}
	_, entries, err := f.parse()
	for _, e := range entries {
		f.names = append(f.names, e.name)
	}
	return f, err
}

// Workloads lists the names that Import takes, in the file's order.
func (f *File) Workloads() []string { return f.names }

// Import converts a workload to a draft that is a valid profile, or says where and why it cannot.
func (f *File) Import(name string) (importer.Draft, error) {
	i := slices.Index(f.names, name)
	if i < 0 {
		return importer.Draft{}, fmt.Errorf("%s has no workload %q: %s", f.path, name, f.suggest(name))
	}
	// Parsed anew, so that one workload's problems do not become the next one's.
	report, entries, err := f.parse()
	if err != nil {
		return importer.Draft{}, err
	}
	return convert(f, report, entries[i])
}

func (f *File) suggest(name string) string {
	near := slices.DeleteFunc(slices.Clone(f.names), func(other string) bool {
		return !strings.HasPrefix(other, name+"/") && !strings.HasSuffix(other, "/"+name)
	})
	if len(near) == 0 {
		near = f.names
	}
	return yamldoc.Suggest(name, near) + " (without --workload, all are listed)"
}

// entry is a workload with its test case, both still undecoded.
type entry struct {
	name               string
	testCase, workload yamldoc.Value
}

func (f *File) parse() (report *yamldoc.Report, entries []entry, err error) {
	report = &yamldoc.Report{FoldCase: true}
	documents, ok := report.Parse(f.path, f.text)
	for _, document := range documents {
		if !document.Index(0).Exists() {
			return nil, nil, refuse(document, "this is no scheduler_perf configuration, which is a list of test cases: name the performance-config.yaml, not a template")
		}
		for _, testCase := range items(document) {
			workloads := items(field(testCase, "workloads"))
			if len(workloads) == 0 {
				testCase.Problemf("a test case needs workloads, each with a name and its params")
			}
			for _, workload := range workloads {
				entries = append(entries, entry{nameOf(testCase) + "/" + nameOf(workload), testCase, workload})
			}
		}
	}
	if ok && (len(entries) == 0 || len(entries) > maxWorkloads) {
		report.Flag(f.path).Problemf("has %d workloads: give it 1 to %d", len(entries), maxWorkloads)
	}
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[e.name] {
			e.workload.Problemf("%s appears twice: give each workload its own name", e.name)
		}
		seen[e.name] = true
	}
	return report, entries, report.Err()
}

func items(list yamldoc.Value) (values []yamldoc.Value) {
	list.Decode(&values)
	for i := range values {
		values[i] = list.Index(i)
	}
	return values
}

func nameOf(named yamldoc.Value) string {
	name := field(named, "name")
	if name.Text() == "" {
		name.Problemf("is missing: give it one, for --workload to choose it by")
	}
	return name.Text()
}

// field steps into a mapping that is not decoded yet, whatever the case of the key.
func field(mapping yamldoc.Value, name string) yamldoc.Value {
	for key, value := range mapping.Entries() {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return mapping.Key(name)
}

func refuse(at yamldoc.Value, format string, args ...any) error {
	return fmt.Errorf("%s: %s", at.Position(), fmt.Sprintf(format, args...))
}
