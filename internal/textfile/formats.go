package textfile

import (
	"errors"
	"regexp"
)

// formats are what a file may turn out to be when it was saved or downloaded the wrong way.
var formats = []struct {
	start *regexp.Regexp
	err   error
}{
	{regexp.MustCompile(`^PK\x03\x04`), errors.New("holds binary data, a ZIP archive or an office document such as .xlsx: unpack it, or save it as plain text")},
	{regexp.MustCompile(`^\{\\rtf\d`), errors.New("is rich text (RTF): save it as plain text")},
	{regexp.MustCompile(`(?i)^[\s\x{feff}]*<(!doctype html|html[\s>])`), errors.New("is a web page: download the raw file instead")},
	{regexp.MustCompile(`^version https://git-lfs\.`), errors.New("is only a Git LFS pointer: fetch the file with git lfs pull")},
}

func checkFormat(raw []byte) error {
	start := raw[:min(len(raw), 512)]
	if len(start) >= 2 && start[0] == 0x1f && start[1] == 0x8b {
		return errors.New("holds binary data, compressed with gzip: unpack it first")
	}
	for _, format := range formats {
		if format.start.Match(start) {
			return format.err
		}
	}
	return nil
}
