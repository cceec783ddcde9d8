package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"slices"
	"strings"
	"time"
)

type file struct {
	path       string
	content    []byte
	executable bool
}

// packed is every file's time. With no owner either, the same files give the same archive.
var packed = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack returns a tar.gz that holds the files in one folder.
func pack(folder string, files []file) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b file) int { return strings.Compare(a.path, b.path) }) {
		header := &tar.Header{Name: folder + "/" + f.path, Size: int64(len(f.content)), Mode: 0o644, ModTime: packed}
		if f.executable {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}
