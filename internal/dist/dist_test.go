package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheSameCheckoutPacksToTheSameBytes(t *testing.T) {
	t.Chdir("../..")
	var archives [2][]byte
	for i := range archives {
		files, err := commonFiles()
		must(t, err)
		archives[i], err = pack("podstorm", files)
		must(t, err)
	}
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("the archives differ")
	}
}

func TestEveryCommandIsShipped(t *testing.T) {
	var shipped []string
	for _, root := range commands() {
		shipped = append(shipped, root.Name())
	}
	if want := namesIn(t, "../../cmd"); !slices.Equal(shipped, want) {
		t.Errorf("got %q, want %q", shipped, want)
	}
}

func TestOnlyAnEarlierReleaseIsRemoved(t *testing.T) {
	out := t.TempDir()
	for _, name := range []string{"podstorm_v1_linux_amd64.tar.gz", sumsFile, "notes.md", "other.tar.gz"} {
		must(t, os.WriteFile(filepath.Join(out, name), nil, 0o600))
	}
	must(t, prepare(out))
	if left := namesIn(t, out); !slices.Equal(left, []string{"notes.md", "other.tar.gz"}) {
		t.Errorf("left %q", left)
	}
}

func TestVersionsAndPlatformsMustFitAFileName(t *testing.T) {
	must(t, check("v1.2.0-3-gabc1234-dirty", []string{"darwin/arm64"}))
	for version, platform := range map[string]string{"": "linux/amd64", "release/1": "linux/amd64", "v1 beta": "linux/amd64", "v1": "linux"} {
		if check(version, []string{platform}) == nil {
			t.Errorf("%q for %q is accepted", version, platform)
		}
	}
}

func namesIn(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
