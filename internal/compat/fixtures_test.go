package compat

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/result"
)

// seals are the digests of the folders in testdata. Add to them, and never change one.
var seals = map[string]string{
	"format-1": "cafab1135aa00a7e8fe6e9a8e1d594c6bae64054468e84e51a79b166abfc5338",
}

func TestFixturesAreUntouched(t *testing.T) {
	folders, err := os.ReadDir("testdata")
	must(t, err)
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		if got := digest(t, os.DirFS(filepath.Join("testdata", folder.Name()))); got != seals[folder.Name()] {
			t.Errorf("%s has the digest %s. Users have such files, so restore it and change the reader; a new format gets a new folder and seal", folder.Name(), got)
		}
	}
}

func TestTheCurrentFormatsHaveFixtures(t *testing.T) {
	for _, version := range []int{result.FormatVersion, keyspace.FormatVersion} {
		if name := fmt.Sprint("format-", version); seals[name] == "" {
			t.Errorf("add testdata/%s, made with the real commands, and its seal", name)
		}
	}
}

func digest(t *testing.T, folder fs.FS) string {
	sum := sha256.New()
	must(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		// A file manager may leave hidden files.
		if err != nil || entry.IsDir() || entry.Name()[0] == '.' {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		fmt.Fprintf(sum, "%x  %s\n", sha256.Sum256(content), path)
		return err
	}))
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// eachFormat gives the test a copy of each folder, since opening one writes to it.
func eachFormat(t *testing.T, test func(t *testing.T, dir string)) {
	for name := range seals {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))))
			test(t, dir)
		})
	}
}

// execute returns the output of a command that ends with one of the codes.
func execute(t *testing.T, root *cobra.Command, args []string, codes ...cli.Code) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	if code := cli.Execute(t.Context(), root, args); !slices.Contains(codes, code) {
		t.Fatalf("%s %q: exit code %d: %s", root.Name(), args, code, &stderr)
	}
	return stdout.Bytes()
}

// losses lists what stored has and got lacks or has otherwise. A later version may add keys.
func losses(path string, stored, got json.RawMessage) (lost []string) {
	var storedKeys, gotKeys map[string]json.RawMessage
	var storedItems, gotItems []json.RawMessage
	switch {
	case json.Unmarshal(stored, &storedKeys) == nil && json.Unmarshal(got, &gotKeys) == nil:
		for key := range storedKeys {
			lost = append(lost, losses(path+"."+key, storedKeys[key], gotKeys[key])...)
		}
	case json.Unmarshal(stored, &storedItems) == nil && json.Unmarshal(got, &gotItems) == nil && len(storedItems) == len(gotItems):
		for i := range storedItems {
			lost = append(lost, losses(path+"."+strconv.Itoa(i), storedItems[i], gotItems[i])...)
		}
	case !bytes.Equal(stored, got):
		lost = []string{fmt.Sprintf("%s was %.80s and is %.80s", path, stored, got)}
	}
	return lost
}

func wantKept(t *testing.T, what string, stored, got []byte) {
	t.Helper()
	for _, loss := range losses(what, stored, got) {
		t.Error(loss)
	}
}

func TestLossesAreFound(t *testing.T) {
	const stored = `{"a": [1, {"b": "c"}]}`
	for got, want := range map[string]int{
		`{"new":0,"a":[1,{"b":"c"}]}`: 0, `{"a":[2,{"b":"d"}]}`: 2, `{"a":[1,{}]}`: 1, `{"a":[1]}`: 1, `{"a":null}`: 1, `null`: 1,
	} {
		if lost := losses("", []byte(stored), []byte(got)); len(lost) != want {
			t.Errorf("%s loses %q", got, lost)
		}
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return content
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
