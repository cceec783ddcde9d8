package loadgen

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

var sideNames = [2]string{"base", "new"}

// identify finds each side's binary, and asks it what it is.
func identify(ctx context.Context, sides *[2]profile.Side) (problems error) {
	for i := range sides {
		if sides[i].Binary == "" {
			continue
		}
		path, err := exec.LookPath(sides[i].Binary)
		if err == nil {
			sides[i].Binary, err = filepath.Abs(path)
		}
		if err == nil {
			sides[i].Kind, err = kindOf(ctx, sides[i].Binary)
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("--%s-binary: %w: give the path of a kube-scheduler or a schedworker, or of a script that passes one its arguments", sideNames[i], err))
		}
	}
	return problems
}

func kindOf(ctx context.Context, path string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, path, "--version")
	ask.WaitDelay = time.Second
	switch answer, err := ask.Output(); {
	case err != nil:
		return "", fmt.Errorf("%s --version failed (%w)", path, err)
	case strings.HasPrefix(string(answer), "Kubernetes "):
		return sweep.KubeScheduler, nil
	case strings.Contains(string(answer), sweep.Schedworker+" version "):
		return sweep.Schedworker, nil
	default:
		return "", fmt.Errorf("%s answers --version with %.60q", path, answer)
	}
}

func describeSide(side profile.Side, cells []sweep.Point) string {
	text := side.Binary
	if text == "" {
		var names []string
		for _, cell := range cells {
			names = append(names, cell.Scheduler)
		}
		slices.Sort(names)
		text = strings.Join(slices.Compact(names), " and ")
	}
	switch side.Config {
	case "":
		return text
	case "default":
		return text + " with its defaults"
	}
	return text + " with " + side.Config
}
