package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// runEveryJob uses the commands in bin as a user would, each in an empty folder.
func runEveryJob(t *testing.T, bin, version string) {
	program := func(name string) string { return filepath.Join(bin, name) }

	t.Run("version", func(t *testing.T) {
		sh := shell{T: t, dir: t.TempDir()}
		for _, root := range commands() {
			if got := sh.run(program(root.Name()), "--version"); got != root.Name()+" version "+version+"\n" {
				t.Errorf("got %q, want %s", got, version)
			}
		}
	})

	t.Run("loadgen and report", func(t *testing.T) {
		sh := shell{T: t, dir: t.TempDir()}
		sh.run(program("loadgen"), "run", "basic", "--nodes", "50", "--pods", "300", "--out", "result")
		var shown struct {
			Versions result.Versions
			Cells    []result.Cell
		}
		must(t, json.Unmarshal([]byte(sh.run(program("report"), "show", "result", "-o", "json")), &shown))
		if shown.Versions.Podstorm != version || len(shown.Cells) != 1 || !shown.Cells[0].Valid || shown.Cells[0].Pods.Bound != 300 {
			t.Errorf("got %+v", shown)
		}
		page := filepath.Join(sh.dir, "result", "report.html")
		must(t, os.Remove(page))
		sh.run(program("report"), "render", "result")
		if html, err := os.ReadFile(page); !strings.Contains(string(html), "<style>") {
			t.Errorf("the page is %.80q, %v", html, err)
		}
	})

	t.Run("fakeapi and schedworker", func(t *testing.T) {
		sh, kubectl := shell{T: t, dir: t.TempDir()}, testpeer.Find(t, "kubectl")
		sh.start(program("fakeapi"), "--profile", "one-per-node", "--data-dir", "data", "--kubeconfig-out", "kubeconfig")
		awaitFile(t, filepath.Join(sh.dir, "kubeconfig"))
		sh.start(program("schedworker"), "--kubeconfig", "kubeconfig")
		for _, args := range []string{"run web --image nginx", "wait pod/web --for condition=Ready --timeout 1m"} {
			sh.run(kubectl, strings.Fields("--kubeconfig kubeconfig --cache-dir cache "+args)...)
		}
	})
}

func awaitFile(t *testing.T, path string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
