package kubescheduler

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// TestedRelease is the minor version that fakeapi and the audit are tested with.
const TestedRelease = "v1.34"

// Binary is a kube-scheduler executable.
type Binary struct{ Path, Version, SHA256 string }

// Find looks for a program on PATH, or at its path, and asks it for its version.
func Find(ctx context.Context, program string) (Binary, error) {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Binary{}, fmt.Errorf("%w: put kube-scheduler on PATH, or give its path with --scheduler-binary", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, path, "--version")
	ask.WaitDelay = time.Second
	answer, err := ask.Output()
	words := strings.Fields(string(answer))
	if err != nil || len(words) != 2 || words[0] != "Kubernetes" {
		return Binary{}, fmt.Errorf("%s does not answer --version as kube-scheduler does: give the path of one that is built for this machine", path)
	}
	sum, err := Checksum(path)
	return Binary{path, words[1], sum}, err
}

// Tested says whether the binary is of TestedRelease.
func (b Binary) Tested() bool { return strings.HasPrefix(b.Version, TestedRelease+".") }

// Checksum is the SHA-256 of a file.
func Checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
