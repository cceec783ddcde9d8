package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/result"
)

func TestAKilledSweepIsResumed(t *testing.T) {
	work := t.TempDir()
	out := filepath.Join(work, "out")
	command := []string{"run", "basic", "--nodes", "20,30", "--pods", "200", "--repeats", "3", "--out", "out"}
	first := start(t, work, command...)
	first.await("[2/6]")
	first.signal(syscall.SIGSTOP)
	start(t, work, "run", "--resume", "out").finish(cli.BadInput, "another run is writing")
	first.signal(syscall.SIGKILL)
	first.wait()

	finished := opened(t, out).Cells
	kept, cut := filepath.Join(out, "cells", finished[0].ID(), "cell.json"), filepath.Join(out, "cells", finished[1].ID(), "cell.json")
	before, err := os.ReadFile(kept)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(cut, 100); err != nil {
		t.Fatal(err)
	}
	start(t, work, "run", "spread", "--resume", "out", "--pods", "300", "--nats", "nats://127.0.0.1:1").
		finish(cli.BadInput, `not of "spread"`, "--pods would change", "ran without --nats")

	start(t, work, append(command, "--resume", "out")...).finish(cli.OK, "a damaged cell runs again")
	folder := opened(t, out)
	after, _ := os.ReadFile(kept)
	setAside, _ := filepath.Glob(filepath.Join(out, "damaged", "*", "cell.json"))
	if len(folder.Cells) != 6 || len(folder.Run.Resumed) != 1 || !bytes.Equal(before, after) || len(setAside) != 1 {
		t.Errorf("%d cells, resumed at %v, set aside %v; the finished cell is as it was: %v", len(folder.Cells), folder.Run.Resumed, setAside, bytes.Equal(before, after))
	}
	start(t, work, "run", "--resume", "out").finish(cli.OK, "6 of 6 cells are finished")

	edit := func(path, old, with string) {
		text, _ := os.ReadFile(path)
		if err := os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(with), 1), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	edit(filepath.Join(out, "run.json"), `"cores": `, `"cores": 9`)
	edit(filepath.Join(out, "profile.yaml"), "pods: 200", "pods: 100")
	start(t, work, "run", "--resume", "out").finish(cli.BadInput, "would not compare", "the machine: 9", "profile.yaml has been edited")

	edit(kept, `"profileSha256": "`, `"profileSha256": "0`)
	if mixed, err := result.Open(out); err != nil || len(mixed.Cells) != 5 || !strings.Contains(mixed.Problems[0].Error(), "another profile") {
		t.Errorf("a cell of another run is taken in: %v", err)
	}
}
