package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// Output is where an import goes. Its files are staged, and appear only once the profile has loaded.
type Output struct {
	path, staging string
	force         bool
	// earlier is the unedited import at path, if there is one.
	earlier []byte
	files   []*os.File
}

// Open refuses a path that holds someone's work, unless force is set. Discard must follow.
func Open(path string, force bool) (*Output, error) {
	o := &Output{path: path, force: force, earlier: uneditedImport(path)}
	if err := o.checkFree(path, o.earlier != nil); err != nil {
		return nil, err
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		o.staging, err = os.MkdirTemp(filepath.Dir(path), ".import-")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return o, nil
}

func (o *Output) checkFree(path string, unedited bool) error {
	switch info, err := os.Stat(path); {
	case strings.HasSuffix(path, string(filepath.Separator)), err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file: give --out the name of one, such as profile.yaml", path)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.Size() > 0 && !o.force && !unedited:
		return fmt.Errorf("%s exists, and may hold your own work: choose another --out, or add --force to replace it", path)
	}
	return nil
}

// Beside starts a file that is saved with the profile, under its name with suffix for an extension.
// The profile refers to it by the name returned.
func (o *Output) Beside(suffix string) (name string, content io.Writer, err error) {
	name = strings.TrimSuffix(filepath.Base(o.path), filepath.Ext(o.path)) + suffix
	path := filepath.Join(filepath.Dir(o.path), name)
	stamp, err := stampOf(path)
	if err := o.checkFree(path, err == nil && bytes.Contains(o.earlier, stamp)); err != nil {
		return "", nil, err
	}
	file, err := o.stage(name)
	return name, file, err
}

func (o *Output) stage(name string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(o.staging, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		o.files = append(o.files, file)
	}
	return file, err
}

// ErrUnusable marks a draft that is no valid profile, for which the input is to blame.
var ErrUnusable = errors.New("the import would not be a valid profile")

// Save checks the draft as a run would, moves all files into place and returns the profile as loaded.
func (o *Output) Save(draft Draft) (*profile.Profile, error) {
	text, err := draft.Text()
	if err != nil {
		return nil, err
	}
	for _, beside := range o.files {
		stamp, err := stampOf(beside.Name())
		if err != nil {
			return nil, err
		}
		text = append(text, stamp...)
	}
	file, err := o.stage(filepath.Base(o.path))
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(append(text, seal(text)...)); err != nil {
		return nil, err
	}
	loaded, err := profile.Load(file.Name(), profile.Overrides{})
	if err = checked(loaded, err, file.Name()); err != nil {
		return nil, err
	}
	for _, file := range o.files {
		if err := file.Sync(); err != nil {
			return nil, err
		}
	}
	for _, file := range o.files { // The profile is the last.
		if err := os.Rename(file.Name(), filepath.Join(filepath.Dir(o.path), filepath.Base(file.Name()))); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// Check says whether Save would accept a draft that has no files beside it.
func (d Draft) Check() error {
	text, err := d.Text()
	if err != nil {
		return err
	}
	loaded, err := profile.LoadResolved(text)
	return checked(loaded, err, "profile.yaml")
}

// checked words the problems of a draft by their keys alone, since nobody will see the lines of its file.
func checked(loaded *profile.Profile, err error, file string) error {
	if err == nil {
		err = scenario.Check(loaded)
	}
	if err == nil {
		return nil
	}
	position := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(strings.ToValidUTF8(file, "")) + `(:\d+:\d+)?: `)
	return fmt.Errorf("%w:\n%s", ErrUnusable, position.ReplaceAllString(err.Error(), ""))
}

// Discard removes whatever has not been saved.
func (o *Output) Discard() {
	for _, file := range o.files {
		file.Close()
	}
	os.RemoveAll(o.staging)
}
