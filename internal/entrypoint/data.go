package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// clearUnlessOf empties dir unless it was last cleared for this identity. An identity lasts while
// any container runs, so a member that restarts alone keeps its data and a new stack starts clean.
func clearUnlessOf(identity []byte, dir string) error {
	mark := fmt.Sprintf("identity-%x", sha256.Sum256(identity))
	entries, err := os.ReadDir(dir)
	if err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == mark }) {
		return err
	}
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, mark), nil, 0o600)
}
