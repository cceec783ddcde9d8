package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestProcessListShowsTheRoleButNotItsConfig(t *testing.T) {
	const secret = "a-secret-token"
	child, _ := start(t, newGroup(t), echo, secret)
	read := func(file string) string {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", child.PID(), file))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if got, want := read("cmdline"), os.Args[0]+"\x00role\x00echo\x00"; got != want {
		t.Errorf("command line %q, want %q", got, want)
	}
	if got := read("comm"); got != "podstorm-echo\n" {
		t.Errorf("process name %q", got)
	}
	if strings.Contains(read("environ"), secret) {
		t.Error("the config is in the environment")
	}
}

func TestChildrenStartAfterTheBinaryIsDeleted(t *testing.T) {
	code, err := os.ReadFile("/proc/self/exe")
	binary := filepath.Join(t.TempDir(), "copy")
	if err := errors.Join(err, os.WriteFile(binary, code, 0o700)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), binary, roleCommand, parent.Name)
	cmd.Stderr = t.Output()
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}

	var f family
	err = errors.Join(json.NewEncoder(stdin).Encode(parentConfig{DeleteBinary: true}), json.NewDecoder(stdout).Decode(&f))
	stdin.Close()
	_ = cmd.Wait()
	if err != nil || exists(binary) {
		t.Fatalf("got %v; binary left: %t", err, exists(binary))
	}
	awaitGone(t, f)
}
