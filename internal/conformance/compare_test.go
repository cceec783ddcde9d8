package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// disagreements plays the steps against both servers, and returns an error for each that fails.
func disagreements(ctx context.Context, reference, fake *server, namespace string, steps []*step) (failures []error) {
	var (
		want, got []outcome
		playing   sync.WaitGroup
	)
	playing.Go(func() { want = reference.play(ctx, namespace, steps) })
	playing.Go(func() { got = fake.play(ctx, namespace, steps) })
	playing.Wait()
	for i, s := range steps {
		err := errors.Join(want[i].err, got[i].err)
		if s.only == "" {
			err = errors.Join(err, compare(want[i].lines, got[i].lines, s.marks))
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s\n%w", s, err))
		}
	}
	return failures
}

func compare(want, got []string, marks []mark) (err error) {
	for _, m := range marks {
		var wantExcused, gotExcused []string
		wantExcused, want = m.split(want)
		gotExcused, got = m.split(got)
		if slices.Equal(wantExcused, gotExcused) {
			err = errors.Join(err, fmt.Errorf("marked %s, but the servers agree: remove the mark", m.name))
		}
	}
	if slices.Equal(want, got) {
		return err
	}
	differences := append(missing(realName, want, got), missing(fakeName, got, want)...)
	if len(differences) == 0 {
		differences = append(missing(realName, want, nil), missing(fakeName, got, nil)...)
	}
	return errors.Join(err, errors.New(strings.Join(differences, "\n")))
}

func (m mark) split(lines []string) (excused, others []string) {
	for _, line := range lines {
		switch at := m.lines.FindStringSubmatchIndex(line); {
		case at == nil:
			others = append(others, line)
		case len(at) > 2 && at[2] >= 0:
			excused, others = append(excused, line[at[2]:at[3]]), append(others, line[:at[2]]+line[at[3]:])
		default:
			excused = append(excused, line)
		}
	}
	return excused, others
}

// missing shows the first of a server's lines that the other did not give.
func missing(server string, lines, other []string) (shown []string) {
	const most = 12
	for _, line := range lines {
		if !slices.Contains(other, line) {
			shown = append(shown, fmt.Sprintf("%14s | %.400s", server, line))
		}
	}
	if len(shown) > most {
		return append(shown[:most], fmt.Sprintf("%14s | and %d more", server, len(shown)-most))
	}
	return shown
}
