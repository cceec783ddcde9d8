package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/loadgen"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/schedworker"
)

const module = "github.com/podstorm/podstorm"

// scriptPaths have the names by which each shell finds a command's completion.
var scriptPaths = map[string]string{"bash": "completions/bash/%s", "zsh": "completions/zsh/_%s", "fish": "completions/fish/%s.fish"}

func commands() []*cobra.Command {
	return []*cobra.Command{apiserver.Command(), loadgen.Command(), report.Command(), schedworker.Command()}
}

// commonFiles are the same on every platform.
func commonFiles() ([]file, error) {
	schema, err := profile.Schema()
	if err != nil {
		return nil, err
	}
	files := []file{{path: "profile.schema.json", content: schema}}
	licences, _ := filepath.Glob("LICEN[CS]E*") // Only a bad pattern fails.
	for _, path := range append(licences, "README.md") {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: path, content: content})
	}
	for _, root := range commands() {
		for shell, path := range scriptPaths {
			var script bytes.Buffer
			if err := complete.Script(&script, root, shell); err != nil {
				return nil, err
			}
			files = append(files, file{path: fmt.Sprintf(path, root.Name()), content: script.Bytes()})
		}
	}
	return files, nil
}

func build(ctx context.Context, version, goos, goarch string) (programs []file, err error) {
	dir, err := os.MkdirTemp("", "podstorm-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", "-s -w -X "+module+"/internal/cli.version="+version, "-o", dir, "./cmd/...")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	for _, root := range commands() {
		content, err := os.ReadFile(filepath.Join(dir, root.Name()))
		if err != nil {
			return nil, err
		}
		programs = append(programs, file{path: "bin/" + root.Name(), content: content, executable: true})
	}
	return programs, nil
}
