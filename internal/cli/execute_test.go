package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

const actAsCommand = "TEST_ACT_AS_COMMAND"

// The command waits for a signal, and then cleans up, with a word on stderr, once stdin is closed.
func TestMain(m *testing.M) {
	if os.Getenv(actAsCommand) != "" {
		Main(&cobra.Command{RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Println("ignores hangups:", signal.Ignored(syscall.SIGHUP))
			<-cmd.Context().Done()
			fmt.Println("cleaning up")
			_, _ = io.Copy(io.Discard, os.Stdin)
			fmt.Fprintln(os.Stderr, "nearly done")
			return cmd.Context().Err()
		}})
	}
	// Children must not inherit an ignored hangup from whatever runs the tests.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	os.Exit(m.Run())
}

func TestAHangupLetsTheCleanupFinish(t *testing.T) {
	for name, c := range map[string]struct {
		prelude, greeting string
		first             syscall.Signal
	}{
		"in a terminal": {"", "ignores hangups: false", syscall.SIGHUP},
		"under nohup":   {"trap '' HUP; ", "ignores hangups: true", syscall.SIGTERM},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, "sh", "-c", c.prelude+`exec "$0"`, os.Args[0])
			cmd.Env = append(os.Environ(), actAsCommand+"=1")
			stdin, err := cmd.StdinPipe()
			must(err)
			stdout, err := cmd.StdoutPipe()
			must(err)
			stderr, err := cmd.StderrPipe()
			must(err)
			must(cmd.Start())
			lines := bufio.NewScanner(stdout)
			await := func(want string) {
				t.Helper()
				if lines.Scan(); lines.Text() != want {
					t.Fatalf("got %q, want %q", lines.Text(), want)
				}
			}
			await(c.greeting)
			must(stderr.Close())
			must(cmd.Process.Signal(c.first))
			await("cleaning up")
			must(cmd.Process.Signal(syscall.SIGHUP))
			must(stdin.Close())
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != int(Interrupted) {
				t.Errorf("it ended with %v", err)
			}
		})
	}
}
