package textfile

import "io"

// StandardInput stands for it among paths.
const StandardInput = "-"

// Each opens the files in turn, and passes them to read under the name that an error should give.
func Each(paths []string, stdin io.Reader, limit int64, read func(name string, source io.Reader) error) error {
	readOne := func(path string) error {
		if path == StandardInput {
			return read("stdin", stdin)
		}
		file, err := Open(path, limit)
		if err != nil {
			return err
		}
		defer file.Close()
		return read(path, file)
	}
	for _, path := range paths {
		if err := readOne(path); err != nil {
			return err
		}
	}
	return nil
}
