package conformance

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// run starts kubectl. Arguments are split at spaces, with no quoting.
func (p *player) run(ctx context.Context, s *step) (source, error) {
	ctx, stop := context.WithTimeout(ctx, patience)
	args := []string{"--kubeconfig", p.kubeconfig, "--namespace", p.variables["NS"]}
	cmd := exec.CommandContext(ctx, p.kubectl, append(args, strings.Fields(p.expand(s.rest))...)...)
	// The user's preferences and caches must not change what it prints.
	cmd.Env = []string{"HOME=" + filepath.Dir(p.kubeconfig), "TZ=UTC"}
	c := &command{wait: sync.OnceValue(cmd.Wait)}
	cmd.Stdin, cmd.Stderr = strings.NewReader(p.expand(s.body)), &c.stderr
	stdout, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		stop()
		return nil, err
	}
	c.stdout = bufio.NewReader(stdout)
	p.commands.Go(func() {
		defer stop()
		<-ctx.Done()
		_ = c.wait()
	})
	return c, nil
}

type command struct {
	stdout *bufio.Reader
	stderr bytes.Buffer
	wait   func() error
}

func (c *command) read(lines int) (got answer, err error) {
	got.printed = true
	got.parts, err = readParts(lines, func() (string, error) { return c.stdout.ReadString('\n') })
	if lines > 0 && err == nil {
		return got, nil
	}
	if exit, failed := errors.AsType[*exec.ExitError](c.wait()); failed {
		got.code = exit.ExitCode()
	}
	for line := range strings.Lines(c.stderr.String()) {
		got.notes = append(got.notes, "stderr: "+strings.TrimSpace(line))
	}
	return got, err
}
