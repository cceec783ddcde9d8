package result

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// publishDir makes dir appear with all its files at once. It fails if dir holds anything.
func publishDir(dir string, files map[string][]byte) error {
	staging := stagingFor(dir)
	if err := os.Mkdir(staging, dirMode); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for name, content := range files {
		if err := writeSynced(filepath.Join(staging, name), content); err != nil {
			return err
		}
	}
	if err := syncDir(staging); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

func stagingFor(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
}

// replaceSynced leaves the old content under path, or the new.
func replaceSynced(path string, content []byte) error {
	staging := stagingFor(path)
	if err := errors.Join(os.RemoveAll(staging), writeSynced(staging, content)); err != nil {
		return err
	}
	return errors.Join(os.Rename(staging, path), syncDir(filepath.Dir(path)))
}

// writeSynced creates path, which must not exist, and leaves nothing if it fails.
func writeSynced(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some network and container filesystems cannot sync a folder.
	if err := file.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// missingDirs lists the folders that os.MkdirAll(dir) would make, parents first.
func missingDirs(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return nil
	}
	return append(missingDirs(filepath.Dir(dir)), dir)
}
