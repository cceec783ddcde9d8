package machine

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestDescribeThisHost(t *testing.T) {
	m := Describe(t.TempDir())
	if m.OS != runtime.GOOS || m.Kernel == "" || m.Cores < 1 || m.Cores > runtime.NumCPU() || m.MemoryBytes == 0 || m.Filesystem == "" {
		t.Errorf("got %+v", m)
	}
	if got := Describe("").Filesystem; got != "" {
		t.Errorf("no folder is on filesystem %q", got)
	}
}

func TestAFolderYetToBeMadeIsOnTheFilesystemThatItsLinkLeadsTo(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink("/dev", link); err != nil {
		t.Fatal(err)
	}
	if got, want := Describe(filepath.Join(link, "not", "yet")).Filesystem, Describe("/dev").Filesystem; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
