package result

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/textfile"
)

// damagedDir keeps the cells that a resumed run has replaced.
const damagedDir = "damaged"

// Reopen returns a Writer for the cells that dir lacks. Damaged ones count as
// lacking: they are moved aside, and the folders that now hold them returned.
func Reopen(dir string) (w *Writer, setAside []string, err error) {
	w = &Writer{dir: filepath.Clean(dir), stored: map[sweep.Point]bool{}}
	if err := w.lock(); err != nil {
		return nil, nil, err
	}
	f, err := Open(dir)
	if err == nil {
		w.run = f.Run
		for _, cell := range f.Cells {
			w.stored[cell.Point] = true
		}
		setAside, err = w.clearWay(f.Missing)
	}
	if err != nil {
		return nil, nil, errors.Join(err, w.Close())
	}
	return w, setAside, nil
}

// lock lasts until Close or the end of the process. A filesystem without locks goes unguarded.
func (w *Writer) lock() (err error) {
	if w.locked, err = os.Open(w.dir); err != nil {
		return err
	}
	if errors.Is(syscall.Flock(int(w.locked.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return errors.Join(fmt.Errorf("%s: another run is writing there; wait for it, or stop it", w.dir), w.Close())
	}
	return nil
}

// Close lets another run resume the folder.
func (w *Writer) Close() error { return w.locked.Close() }

func (w *Writer) clearWay(missing []sweep.Point) (setAside []string, err error) {
	cells := filepath.Join(w.dir, cellsDir)
	if err := os.MkdirAll(cells, dirMode); err != nil { // git and zip drop an empty folder
		return nil, err
	}
	for _, point := range w.run.Planned {
		if w.Has(point) {
			continue
		}
		from := cellDir(w.dir, point)
		if err := os.RemoveAll(stagingFor(from)); err != nil {
			return nil, err
		}
		if slices.Contains(missing, point) {
			continue
		}
		to := filepath.Join(w.dir, damagedDir, point.ID()+time.Now().Format("-20060102-150405"))
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), dirMode), os.Rename(from, to)); err != nil {
			return nil, err
		}
		setAside = append(setAside, to)
	}
	return setAside, nil
}

// Profile returns the resolved profile that the run was started with, and its path.
func (f *Folder) Profile() (text []byte, path string, err error) {
	path = filepath.Join(f.Dir, profileFile)
	if text, err = textfile.Read(path, largestFile); err != nil {
		return nil, path, damaged(err)
	}
	return text, path, nil
}

// Digest is a resolved profile's ProfileSHA256.
func Digest(resolvedProfile []byte) string { return fmt.Sprintf("%x", sha256.Sum256(resolvedProfile)) }

// Differences names what sets two runs' figures apart, other than their profiles and schedulers.
func (r Run) Differences(other Run) (differences []string) {
	differ := func(what, a, b string) {
		if a != b {
			differences = append(differences, fmt.Sprintf("%s: %s, and then %s", what, a, b))
		}
	}
	differ("the machine", r.Machine.kind(), other.Machine.kind())
	differ("the API server", r.serverName(), other.serverName())
	differ("Podstorm", r.Versions.Podstorm, other.Versions.Podstorm)
	return differences
}

func (m Machine) kind() string {
	return strings.Join(strings.Fields(fmt.Sprintf("%d cores %s, %.0f GiB, %s/%s %s", m.Cores, m.CPU, float64(m.MemoryBytes)/(1<<30), m.OS, m.Arch, m.Filesystem)), " ")
}

func (r Run) serverName() string {
	if r.APIServer != nil {
		return r.APIServer.String()
	}
	return fmt.Sprintf("fakeapi on etcd %s and NATS %s", r.Versions.Etcd, r.Versions.NATS)
}
