package result

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
)

// ErrExists refuses a folder that holds anything.
var ErrExists = errors.New("already exists and is not an empty folder")

// Writer adds cells to a result folder, and must be closed. It is not for concurrent use.
type Writer struct {
	dir    string
	run    Run
	stored map[sweep.Point]bool
	locked *os.File
	// made lists the files and folders that Create made, parents first.
	made []string
}

// Create starts a result in dir, which must be missing or empty. Of several
// runs that ask for one dir at once, all but one get ErrExists.
func Create(dir string, run Run, resolvedProfile []byte) (*Writer, error) {
	run.FormatVersion, run.Planned = FormatVersion, append([]sweep.Point{}, run.Planned...)
	if err := checkPlan(run.Planned); err != nil {
		return nil, err
	}
	description, err := encodeJSON(run)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", runFile, err)
	}
	w := &Writer{dir: filepath.Clean(dir), run: run, stored: map[sweep.Point]bool{}}
	if err := w.claim(description); err != nil {
		return nil, err
	}
	if err := errors.Join(w.furnish(resolvedProfile), w.lock()); err != nil {
		return nil, errors.Join(err, w.Close(), w.Abandon())
	}
	return w, nil
}

// CreateUnder starts a result in a new folder of parent, named after the
// profile and the start of the run.
func CreateUnder(parent string, run Run, resolvedProfile []byte) (*Writer, error) {
	base := filepath.Join(parent, folderName(run.Profile)+run.Started.Format("-20060102-150405"))
	for dir, n := base, 2; ; dir, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		if w, err := Create(dir, run, resolvedProfile); !errors.Is(err, ErrExists) {
			return w, err
		}
	}
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.]+`)

// folderName reduces a profile's name to something that needs no quoting in a shell.
func folderName(profile string) string {
	const longest = 48
	name := []rune(strings.Trim(unsafeInName.ReplaceAllString(profile, "-"), "-."))
	if len(name) == 0 {
		return "run"
	}
	return string(name[:min(len(name), longest)])
}

// claim makes the folder this run's by being the one to create run.json.
func (w *Writer) claim(description []byte) error {
	taken := fmt.Errorf("%s %w: results are never overwritten, so choose another", w.dir, ErrExists)
	if info, err := os.Stat(w.dir); err == nil && !info.IsDir() {
		return taken
	}
	w.made = missingDirs(w.dir)
	if err := os.MkdirAll(w.dir, dirMode); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return taken
	}
	switch err := w.writeNew(runFile, description); {
	case errors.Is(err, fs.ErrExist):
		return taken
	case err != nil:
		return errors.Join(err, w.Abandon())
	}
	return nil
}

func (w *Writer) furnish(resolvedProfile []byte) error {
	if err := w.writeNew(profileFile, resolvedProfile); err != nil {
		return err
	}
	cells := filepath.Join(w.dir, cellsDir)
	if err := os.Mkdir(cells, dirMode); err != nil {
		return err
	}
	w.made = append(w.made, cells)
	return syncDir(w.dir)
}

func (w *Writer) writeNew(name string, content []byte) error {
	path := filepath.Join(w.dir, name)
	if err := writeSynced(path, content); err != nil {
		return err
	}
	w.made = append(w.made, path)
	return nil
}

// Dir returns the folder's path.
func (w *Writer) Dir() string { return w.dir }

// Planned lists the cells that the folder has or awaits.
func (w *Writer) Planned() []sweep.Point { return w.run.Planned }

// Has reports whether the folder holds that cell.
func (w *Writer) Has(point sweep.Point) bool { return w.stored[point] }

// Stored counts the cells that it holds.
func (w *Writer) Stored() int { return len(w.stored) }

// Plan adds to the planned cells.
func (w *Writer) Plan(points []sweep.Point) error {
	run := w.run
	run.Planned = slices.Concat(run.Planned, points)
	return w.describe(run)
}

// Resumed records that the run goes on after a break.
func (w *Writer) Resumed(at time.Time) error {
	run := w.run
	run.Resumed = append(slices.Clip(run.Resumed), at)
	return w.describe(run)
}

func (w *Writer) describe(run Run) error {
	description, err := encodeJSON(run)
	if err := errors.Join(err, checkPlan(run.Planned)); err != nil {
		return err
	}
	if err := replaceSynced(filepath.Join(w.dir, runFile), description); err != nil {
		return err
	}
	w.run = run
	return nil
}

// Add stores a planned cell, whole or not at all. It refuses one that Open would refuse.
func (w *Writer) Add(cell Cell, h Histograms) error {
	if err := w.add(cell, h); err != nil {
		return fmt.Errorf("saving cell %s: %w", cell.ID(), err)
	}
	w.stored[cell.Point] = true
	return syncDir(filepath.Join(w.dir, cellsDir))
}

func (w *Writer) add(cell Cell, h Histograms) error {
	if !slices.Contains(w.run.Planned, cell.Point) {
		return errors.New("it is not among the planned cells")
	}
	if err := errors.Join(cell.checkFigures(), cell.checkHistograms(h)); err != nil {
		return err
	}
	figures, err := encodeJSON(cell)
	if err != nil {
		return err
	}
	log, err := encodeHistograms(cell, h)
	if err != nil {
		return err
	}
	return publishDir(cellDir(w.dir, cell.Point), map[string][]byte{cellFile: figures, histogramFile: log})
}

// Abandon removes what Create made, unless a cell was added. Folders that
// others have put something in since then stay.
func (w *Writer) Abandon() error {
	if w.Stored() > 0 {
		return nil
	}
	var problems []error
	for _, path := range slices.Backward(w.made) {
		// A folder that is not empty counts as fs.ErrExist.
		if err := os.Remove(path); !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	w.made = nil
	return errors.Join(problems...)
}
