package importer

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// seal is the last line of an imported profile.
func seal(text []byte) []byte {
	return fmt.Appendf(nil, "\n# Checksum %08x: until this file is edited, another import may replace it.\n", crc32.ChecksumIEEE(text))
}

// uneditedImport returns the file's text if its seal holds, and otherwise nil.
func uneditedImport(path string) []byte {
	if !isPlainFile(path) {
		return nil
	}
	text, err := textfile.Read(path, yamldoc.MaxBytes)
	if end := len(text) - len(seal(nil)); err != nil || end <= 0 || !bytes.Equal(text[end:], seal(text[:end])) {
		return nil
	}
	return text
}

// stampOf is the line by which a profile knows that a file beside it is unedited.
func stampOf(path string) ([]byte, error) {
	if !isPlainFile(path) {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return fmt.Appendf(nil, "\n# Checksum %08x is of the file that was imported with this one.", sum.Sum32()), err
}

// isPlainFile keeps a read from waiting on a pipe.
func isPlainFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
