package result

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// TraceFile is the copy of a profile's trace. The saved profile names it, and has its digest.
const TraceFile = "arrivals.csv"

// Keep copies a file that the profile needs into a new result, and returns the copy's absolute path.
func (w *Writer) Keep(name, source string) (path string, err error) {
	in, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer in.Close()
	if path, err = filepath.Abs(filepath.Join(w.dir, name)); err != nil {
		return "", err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return "", err
	}
	w.made = append(w.made, path)
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Sync(), out.Close(), syncDir(w.dir)); err != nil {
		return "", fmt.Errorf("copying %s into the result: %w", source, err)
	}
	return path, nil
}
