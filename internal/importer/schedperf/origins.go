package schedperf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// origins says where each part of the profile came from, by its path there. So the profile's
// own checks judge an import, and their problems still point into the user's files.
type origins map[string]origin

type origin struct {
	at yamldoc.Value
	// copied says that the part has the same keys as its origin.
	copied bool
}

func (o origins) op(at yamldoc.Value, path string, args ...any) {
	o[fmt.Sprintf(path, args...)] = origin{at, false}
}

func (o origins) manifest(at yamldoc.Value, path string, args ...any) {
	o[fmt.Sprintf(path, args...)] = origin{at, true}
}

// blame rewords the error of Draft.Check: a heading, and then a line of "path: text" for each problem.
func (o origins) blame(err error, fallback yamldoc.Value) error {
	var lines []string
	for _, problem := range strings.Split(err.Error(), "\n")[1:] {
		if line := o.place(problem, fallback); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (o origins) place(problem string, at yamldoc.Value) string {
	path, text, _ := strings.Cut(problem, ": ")
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		from, found := o[path[:end]]
		if !found {
			continue
		}
		if at = from.at; from.copied && end < len(path) {
			inner := strings.TrimPrefix(path[end:], ".")
			return fmt.Sprintf("%s: %s: %s", at.At(inner).Position(), inner, text)
		}
		break
	}
	return fmt.Sprintf("%s: as a profile, %s", at.Position(), problem)
}
