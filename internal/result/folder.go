package result

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/textfile"
)

// Folder is an opened result. Each planned cell is in one of Cells, Missing and Problems.
type Folder struct {
	Dir string
	Run Run
	// Cells holds the intact cells, valid or not, in planned order.
	Cells []Cell
	// Missing lists the cells that the run never finished.
	Missing []sweep.Point
	// Problems names what was left out as damaged or as no part of this run.
	Problems []error
}

// Open reads the result in dir. It fails only if run.json is unusable.
func Open(dir string) (*Folder, error) {
	run, err := readRun(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir, Run: run}
	for _, point := range run.Planned {
		if _, err := os.Lstat(cellDir(dir, point)); errors.Is(err, fs.ErrNotExist) {
			f.Missing = append(f.Missing, point)
		} else if cell, err := f.readCell(point); err != nil {
			f.Problems = append(f.Problems, damaged(err))
		} else {
			f.Cells = append(f.Cells, cell)
		}
	}
	f.Problems = append(f.Problems, f.strayCells()...)
	return f, nil
}

// Histograms reads the raw distributions of one of f.Cells.
func (f *Folder) Histograms(cell Cell) (Histograms, error) {
	return parseFile(filepath.Join(cellDir(f.Dir, cell.Point), histogramFile), func(text []byte) (Histograms, error) {
		histograms, err := decodeHistograms(text)
		if err != nil {
			return nil, err
		}
		return histograms, cell.checkHistograms(histograms)
	})
}

func parseFile[T any](path string, parse func(text []byte) (T, error)) (T, error) {
	text, err := textfile.Read(path, largestFile)
	if err != nil {
		var none T
		return none, err
	}
	value, err := parse(text)
	if err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func readRun(dir string) (Run, error) {
	path := filepath.Join(dir, runFile)
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return Run{}, fmt.Errorf("%s: no such folder; give the one that loadgen run printed", dir)
	case err != nil:
		return Run{}, err
	case !info.IsDir():
		return Run{}, fmt.Errorf("%s is a file; give the result folder, which holds %s", dir, runFile)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return Run{}, fmt.Errorf("%s is missing, so this is not a result folder; %s", path, suggestFolder(dir))
	}
	return parseFile(path, parseRun)
}

// suggestFolder helps someone who named the parent of their results.
func suggestFolder(dir string) string {
	inside, _ := fs.Glob(os.DirFS(dir), "*/"+runFile)
	if len(inside) == 0 {
		return "give the one that loadgen run printed"
	}
	return fmt.Sprintf("give one inside it, such as %q", filepath.Join(dir, filepath.Dir(inside[len(inside)-1])))
}

func parseRun(text []byte) (Run, error) {
	// The version is read alone, since a newer format may have changed the other keys.
	header, err := decodeJSON[struct {
		FormatVersion int `json:"formatVersion"`
	}](text)
	switch {
	case err != nil:
		return Run{}, damaged(err)
	case header.FormatVersion < 1:
		return Run{}, errors.New(`no "formatVersion", so this is not a Podstorm result; give the folder that loadgen run printed`)
	case header.FormatVersion > FormatVersion:
		return Run{}, fmt.Errorf("format version %d is newer than this program, which reads version %d; upgrade Podstorm", header.FormatVersion, FormatVersion)
	}
	run, err := decodeJSON[Run](text)
	if err := cmp.Or(err, requireRunKeys(text), checkPlan(run.Planned)); err != nil {
		return Run{}, damaged(err)
	}
	return run, nil
}

func (f *Folder) readCell(point sweep.Point) (Cell, error) {
	cell, err := parseFile(filepath.Join(cellDir(f.Dir, point), cellFile), func(text []byte) (Cell, error) {
		cell, err := decodeJSON[Cell](text)
		if err := cmp.Or(err, requireCellKeys(text)); err != nil {
			return cell, err
		}
		if cell.Point != point {
			return cell, fmt.Errorf("it describes another cell, %q", cell.ID())
		}
		if cell.ProfileSHA256 != f.Run.ProfileSHA256 {
			return cell, errors.New("it is from a run of another profile")
		}
		return cell, cell.checkFigures()
	})
	if err != nil {
		return cell, err
	}
	// Checked now, so that every view of the folder agrees on which cells count.
	_, err = f.Histograms(cell)
	return cell, err
}

// strayCells names the folders in cells/ that the plan lacks. Hidden ones are unfinished writes.
func (f *Folder) strayCells() []error {
	entries, err := os.ReadDir(filepath.Join(f.Dir, cellsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []error{err}
	}
	planned := map[string]bool{}
	for _, point := range f.Run.Planned {
		planned[point.ID()] = true
	}
	var problems []error
	for _, entry := range entries {
		if entry.IsDir() && !planned[entry.Name()] && !strings.HasPrefix(entry.Name(), ".") {
			path := filepath.Join(f.Dir, cellsDir, entry.Name())
			problems = append(problems, fmt.Errorf("%q is not a cell that %s plans; move it out of the folder", path, runFile))
		}
	}
	return problems
}

// damaged adds the cure to an error about a file.
func damaged(err error) error {
	return fmt.Errorf("%w; restore it from a copy or run the profile again", err)
}
