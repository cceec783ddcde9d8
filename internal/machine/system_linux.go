package machine

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/podstorm/podstorm/internal/result"
)

// kernelFiles is the root of the tree that holds /proc and /sys.
type kernelFiles struct{ root fs.FS }

var host = kernelFiles{os.DirFS("/")}

func describeHardware(m *result.Machine) { host.describeHardware(m) }

func filesystemType(dir string) string { return host.filesystemType(dir) }

func (k kernelFiles) describeHardware(m *result.Machine) {
	m.CPU = k.field("/proc/cpuinfo", "model name")
	var kibibytes uint64
	if _, err := fmt.Sscanf(k.field("/proc/meminfo", "MemTotal"), "%d kB", &kibibytes); err == nil {
		m.MemoryBytes = k.limitMemory(kibibytes << 10)
	}
	m.Cores = k.limitCores(m.Cores)
}

// filesystemType goes by the mount table, since statfs cannot tell ext4 from ext2.
func (k kernelFiles) filesystemType(dir string) string {
	var nearest mount
	for _, m := range k.mounts() {
		// Of two mounts on one point, the later hides the earlier.
		if _, inside := relativeTo(m.point, dir); inside && len(m.point) >= len(nearest.point) {
			nearest = m
		}
	}
	return nearest.filesystem
}

// read returns nothing for a file that this system lacks or hides.
func (k kernelFiles) read(path string) string {
	text, _ := fs.ReadFile(k.root, strings.TrimPrefix(path, "/"))
	return strings.TrimSpace(string(text))
}

// field returns the value on a file's first line of the form "name: value".
func (k kernelFiles) field(path, name string) string {
	for line := range strings.Lines(k.read(path)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// mount shows the folder root of a filesystem at point.
type mount struct {
	root, point string
	filesystem  string
	options     []string
}

var mountEscapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func (k kernelFiles) mounts() []mount {
	var mounts []mount
	for line := range strings.Lines(k.read("/proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		where, what := strings.Fields(before), strings.Fields(after)
		if len(where) < 5 || len(what) < 2 {
			continue
		}
		mounts = append(mounts, mount{
			root:       mountEscapes.Replace(where[3]),
			point:      mountEscapes.Replace(where[4]),
			filesystem: what[0],
			options:    strings.Split(what[len(what)-1], ","),
		})
	}
	return mounts
}

// relativeTo returns what follows dir in path, starting with a slash, if path is dir or lies below it.
func relativeTo(dir, path string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
	return "/" + strings.Trim(rest, "/"), inside
}
