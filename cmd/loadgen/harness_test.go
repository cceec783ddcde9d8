package main

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/cli"
)

const actAsLoadgen = "TEST_ACT_AS_LOADGEN"

func TestMain(m *testing.M) {
	if os.Getenv(actAsLoadgen) != "" {
		main()
	}
	os.Exit(m.Run())
}

// invocation is a loadgen process with a temporary folder of its own.
type invocation struct {
	t      testing.TB
	cmd    *exec.Cmd
	tmp    string
	stdout bytes.Buffer
	lines  *bufio.Scanner
	stderr string
}

func start(t testing.TB, workDir string, args ...string) *invocation {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	in := &invocation{t: t, cmd: exec.CommandContext(ctx, self, args...), tmp: shortTempDir(t)}
	in.cmd.Dir, in.cmd.Stdout = workDir, &in.stdout
	in.cmd.Env = append(os.Environ(), actAsLoadgen+"=1", "TMPDIR="+in.tmp)
	in.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := in.cmd.StderrPipe()
	if err == nil {
		err = in.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	in.lines = bufio.NewScanner(stderr)
	return in
}

// shortTempDir leaves room for a unix socket's name, which t.TempDir does not.
func shortTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// await reads stderr up to a line that has text.
func (in *invocation) await(text string) {
	in.t.Helper()
	for in.lines.Scan() {
		if in.stderr += in.lines.Text() + "\n"; strings.Contains(in.lines.Text(), text) {
			return
		}
	}
	in.t.Fatalf("loadgen ended without saying %q:\n%s", text, in.stderr)
}

// signal reaches the whole process group, as Ctrl-C does.
func (in *invocation) signal(signal syscall.Signal) {
	in.t.Helper()
	if err := syscall.Kill(-in.cmd.Process.Pid, signal); err != nil {
		in.t.Fatal(err)
	}
}

func (in *invocation) wait() {
	for in.lines.Scan() {
		in.stderr += in.lines.Text() + "\n"
	}
	_ = in.cmd.Wait()
}

// finish expects the exit code and words on stderr, and that nothing is left behind.
func (in *invocation) finish(want cli.Code, words ...string) {
	in.t.Helper()
	in.wait()
	if got := in.cmd.ProcessState.ExitCode(); got != int(want) {
		in.t.Fatalf("exit code %d, want %d:\n%s%s", got, want, in.stderr, &in.stdout)
	}
	for _, word := range words {
		if !strings.Contains(in.stderr, word) {
			in.t.Errorf("stderr lacks %q:\n%s", word, in.stderr)
		}
	}
	if left := in.traces(); len(left) > 0 {
		in.t.Errorf("left behind: %q", left)
	}
}

// traces lists the run's temporary files and, where there is a /proc, its processes.
func (in *invocation) traces() []string {
	found, _ := filepath.Glob(filepath.Join(in.tmp, "*"))
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte("TMPDIR="+in.tmp+"\x00")) {
			found = append(found, filepath.Dir(path))
		}
	}
	return found
}
