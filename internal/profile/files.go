package profile

import (
	"path/filepath"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// parsedFile is a file that a profile names. If it is not ok, its problem has been reported.
type parsedFile struct {
	documents []yamldoc.Value
	ok        bool
}

type fileName struct {
	File string `json:"file"`
}

// fileNamedBy reads an entry of the form {file: PATH}.
func fileNamedBy(entry yamldoc.Value) (path string, named bool) {
	var ref fileName
	if named = entry.Key("file").Exists(); named {
		entry.Decode(&ref)
	}
	return ref.File, named
}

// fileBeside reads a path that is written at at.
func (l *loader) fileBeside(at yamldoc.Value, path string) parsedFile {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(at.Position().File), path)
	}
	return l.parseFile(at, path, l.read, " (a relative path starts from the profile's folder)")
}

// parseFile reads a file once, however often it is named.
func (l *loader) parseFile(at yamldoc.Value, path string, read func(string) ([]byte, error), hint string) parsedFile {
	file, seen := l.files[path]
	if seen {
		return file
	}
	if text, err := read(path); err != nil {
		at.Problemf("%v%s", err, hint)
	} else {
		file.documents, file.ok = l.report.Parse(path, text)
	}
	l.files[path] = file
	return file
}
