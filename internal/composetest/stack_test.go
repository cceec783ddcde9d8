package composetest

import (
	"cmp"
	"context"
	"crypto/rand"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

var composeCommand = flag.String("compose", "", "`command` that runs Docker Compose; without it the tests are skipped")

// stack is a Compose project of the test's own.
type stack struct {
	*testing.T
	name, root, results string
	owner               int
	env                 []string
}

func newStack(t *testing.T, settings ...string) *stack {
	if *composeCommand == "" {
		t.Skip("needs a Docker engine: run make compose-test")
	}
	s := &stack{T: t, name: "podstorm-test-" + strings.ToLower(rand.Text()[:8]), owner: os.Getuid()}
	var err error
	s.root, err = filepath.Abs("../..")
	s.must(err)
	// An engine in a VM shares the checkout, but seldom the temporary folder.
	s.results = filepath.Join(s.root, "results", s.name)
	s.must(os.Mkdir(s.results, 0o755))
	if s.owner == 0 { // Root's files would prove nothing.
		s.owner = 4321
		s.must(os.Chown(s.results, s.owner, s.owner))
	}
	s.env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "COMPOSE_") || strings.HasPrefix(variable, "PODSTORM_") && !strings.HasPrefix(variable, "PODSTORM_GO_IMAGE=")
	})
	s.env = append(s.env, "PODSTORM_RESULTS_DIR="+s.results, "PODSTORM_PROFILES_DIR=./internal/composetest/testdata", "PODSTORM_PROFILE=profiles/own.yaml")
	s.env = append(s.env, settings...)
	t.Cleanup(s.remove)
	return s
}

func (s *stack) remove() {
	if s.Failed() {
		// Unless named, the stores are left out.
		services, _ := s.command(context.Background(), "--profile=cluster", "ps", "--all", "--services").Output()
		logs, _ := s.command(context.Background(), append([]string{"logs", "--tail=15"}, strings.Fields(string(services))...)...).CombinedOutput()
		s.Logf("%s", logs)
	}
	if out, err := s.command(context.Background(), "--profile=cluster", "down", "--volumes", "--remove-orphans", "--rmi=all").CombinedOutput(); err != nil {
		s.Errorf("project %s is left behind: %v\n%s", s.name, err, out)
	}
	s.must(os.RemoveAll(s.results))
}

func (s *stack) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stack) command(ctx context.Context, args ...string) *exec.Cmd {
	words := slices.Concat(strings.Fields(*composeCommand), []string{"--project-name", s.name, "--env-file", os.DevNull}, args)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.root, s.env, 10*time.Second
	return cmd
}

// compose and docker return what the command printed, and fail the test if it fails.
func (s *stack) compose(args ...string) string {
	s.Helper()
	return s.output(s.command(s.Context(), args...))
}

func (s *stack) docker(args ...string) string {
	s.Helper()
	return s.output(exec.CommandContext(s.Context(), "docker", args...))
}

func (s *stack) output(cmd *exec.Cmd) string {
	s.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *stack) container(service string) string { return s.name + "-" + service + "-1" }

// checkResult judges the newest of the runs that the results folder should hold.
func (s *stack) checkResult(runs, cells, pods int) *result.Folder {
	s.Helper()
	entries, err := os.ReadDir(s.results)
	s.must(err)
	if len(entries) != runs {
		s.Fatalf("%s holds %d results, want %d", s.results, len(entries), runs)
	}
	var newest *result.Folder
	for _, entry := range entries {
		folder, err := result.Open(filepath.Join(s.results, entry.Name()))
		s.must(err)
		if newest == nil || folder.Run.Started.After(newest.Run.Started) {
			newest = folder
		}
	}
	if len(newest.Cells) != cells || len(newest.Missing)+len(newest.Problems) > 0 {
		s.Fatalf("%d cells, want %d; missing: %v; problems: %v", len(newest.Cells), cells, newest.Missing, newest.Problems)
	}
	for _, cell := range newest.Cells {
		if !cell.Valid || cell.Violations > 0 || cell.Pods != (result.Pods{Offered: pods, Bound: pods}) {
			s.Errorf("%s: %+v, want all of %d bound; %d violations; invalid because %q", cell.ID(), cell.Pods, pods, cell.Violations, cell.InvalidBecause)
		}
		if sync := cell.EtcdSync; sync == nil || sync.Source != result.WALFsync || sync.MeanMs <= 0 {
			s.Errorf("%s has %+v for etcd's fsync latency", cell.ID(), sync)
		}
	}
	_, err = os.Stat(filepath.Join(newest.Dir, "report.html"))
	s.must(cmp.Or(err, filepath.Walk(newest.Dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != s.owner {
			s.Errorf("%s is not owned by user %d", path, s.owner)
		}
		return err
	})))
	return newest
}
