package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

var install = flag.Bool("install", false, "build, install and run the commands; without it those tests are skipped")

func skipUnlessAsked(t *testing.T) {
	if !*install {
		t.Skip("takes minutes: run make dist-test")
	}
}

func TestInstallFromAnArchive(t *testing.T) {
	skipUnlessAsked(t)
	t.Chdir("../..")
	const version, folder = "v1.2.3", "podstorm_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	out := t.TempDir()
	must(t, release(t.Context(), out, version, []string{runtime.GOOS + "/" + runtime.GOARCH}))

	archive, err := os.ReadFile(filepath.Join(out, folder+".tar.gz"))
	must(t, err)
	if sums, err := os.ReadFile(filepath.Join(out, sumsFile)); string(sums) != fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), folder) {
		t.Errorf("%s has %q, %v", sumsFile, sums, err)
	}
	shell{T: t, dir: out}.run("tar", "-xzf", folder+".tar.gz")
	for _, path := range []string{"README.md", "profile.schema.json", "completions/bash/loadgen", "completions/zsh/_report", "completions/fish/fakeapi.fish"} {
		if content, err := os.ReadFile(filepath.Join(out, folder, path)); len(content) == 0 {
			t.Errorf("%s is missing or empty: %v", path, err)
		}
	}
	runEveryJob(t, filepath.Join(out, folder, "bin"), version)
}

// It installs the last commit: a file that is embedded but not committed fails here.
func TestInstallWithGo(t *testing.T) {
	skipUnlessAsked(t)
	tmp, version := t.TempDir(), fmt.Sprint("v0.0.1-test.", time.Now().Unix())
	bare, bin := filepath.Join(tmp, "podstorm.git"), filepath.Join(tmp, "bin")
	sh := shell{T: t, dir: "../.."}
	sh.run("git", "clone", "--quiet", "--bare", ".", bare)

	// Only the module proxy is asked for anything, and only for dependencies.
	sh.dir, sh.env = tmp, []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(tmp, "gitconfig"), "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE=github.com/podstorm", "GONOPROXY=github.com/podstorm", "GOSUMDB=off", "GOBIN=" + bin,
	}
	sh.run("git", "config", "--global", "url.file://"+bare+".insteadOf", "https://"+module)
	sh.run("git", "--git-dir", bare, "tag", version, "HEAD")
	cache := strings.TrimSpace(sh.run("go", "env", "GOMODCACHE"))
	t.Cleanup(func() { forgetModule(t, cache) })
	sh.run("go", "install", module+"/cmd/...@"+version)

	// The commands must not need their source.
	forgetModule(t, cache)
	runEveryJob(t, bin, version)
}

// forgetModule removes Podstorm from the module cache, with Go's clone, which has the test's tag.
func forgetModule(t *testing.T, cache string) {
	paths, _ := filepath.Glob(filepath.Join(cache, module+"@*"))
	paths = append(paths, filepath.Join(cache, "cache/download", module))
	clones, _ := filepath.Glob(filepath.Join(cache, "cache/vcs/*.info"))
	for _, info := range clones {
		if origin, _ := os.ReadFile(info); bytes.HasSuffix(bytes.TrimSpace(origin), []byte(module)) {
			clone := strings.TrimSuffix(info, ".info")
			paths = append(paths, clone, clone+".lock", info)
		}
	}
	for _, path := range paths {
		// Go makes a module's folders read-only.
		_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			return os.Chmod(path, 0o700)
		})
		must(t, os.RemoveAll(path))
	}
}

// shell runs programs in a folder, with additions to the environment.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(os.Environ(), s.env...), s.Output()
	return cmd
}

func (s shell) run(program string, args ...string) string {
	s.Helper()
	out, err := s.command(program, args...).Output()
	if err != nil {
		s.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// start leaves a server running until the test ends, and then interrupts it.
func (s shell) start(program string, args ...string) {
	cmd := s.command(program, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	must(s.T, cmd.Start())
	s.Cleanup(func() {
		if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); ok && exit.ExitCode() != 130 {
			s.Errorf("%s ended with %v", program, exit)
		}
	})
}
