package apiserver_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func execute(ctx context.Context, stderr io.Writer, args ...string) cli.Code {
	cmd := apiserver.Command()
	cmd.SetErr(stderr)
	return cli.Execute(ctx, cmd, args)
}

func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return listener.Addr().String()
}

func TestTheCommandSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	closed, notes := closedPort(t), filepath.Join(t.TempDir(), "notes")
	check(t, os.WriteFile(notes, []byte("some notes"), 0o600))
	for _, c := range []struct {
		flag, value string
		code        cli.Code
		message     string
	}{
		{"--nats", "nats://me:secret@" + closed, cli.Failed, "NATS at nats://" + closed},
		{"--etcd", closed, cli.Failed, "etcd at " + closed + " did not answer"},
		{"--etcd", "http://me:secret@" + closed, cli.Failed, "cannot hold credentials"},
		{"--metrics-listen", "9090", cli.BadInput, "--metrics-listen"},
		{"--listen", "8080", cli.BadInput, "--listen"},
		{"--kubeconfig-out", notes, cli.BadInput, "left alone"},
	} {
		var stderr strings.Builder
		code := execute(t.Context(), &stderr, "--kubeconfig-out", filepath.Join(t.TempDir(), "kubeconfig"), c.flag, c.value)
		if got := stderr.String(); code != c.code || !strings.Contains(got, c.message) || strings.Contains(got, "secret") {
			t.Errorf("%s %s: got %d and %q, want %d and %q without the secret", c.flag, c.value, code, got, c.code, c.message)
		}
	}
}

// serve runs the command on dir until stop is called.
func serve(t *testing.T, dir string, args ...string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	stderr, writer := io.Pipe()
	ended := make(chan cli.Code, 1)
	go func() {
		defer writer.Close()
		ended <- execute(ctx, writer, append(args, "--data-dir", dir, "--kubeconfig-out", filepath.Join(dir, "kubeconfig"))...)
	}()
	if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.HasPrefix(line, "Serving on https://127.0.0.1:") {
		t.Fatalf("the command began with %q", line)
	}
	check(t, stderr.Close())
	return func() {
		cancel()
		if code := <-ended; code != cli.OK {
			t.Errorf("the command ended with %d", code)
		}
	}
}

func TestTheCommandServesItsHealthAndMetrics(t *testing.T) {
	t.Parallel()
	address := closedPort(t)
	defer serve(t, t.TempDir(), "--metrics-listen", address)()
	for _, path := range []string{"/readyz", "/metrics"} {
		check(t, observe.Probe(t.Context(), "http://"+address+path))
	}
}

func TestKubectlAcrossARestart(t *testing.T) {
	t.Parallel()
	binary, dir := testpeer.Find(t, "kubectl"), t.TempDir()
	kubectl := func(args, stdin, want string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), binary, append([]string{"--kubeconfig", "kubeconfig", "--cache-dir", "cache"}, strings.Fields(args)...)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
		if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("kubectl %s: got %q (%v), want %q", args, output, err, want)
		}
	}
	stop := serve(t, dir)
	kubectl("get namespaces", "", "kube-system")
	kubectl("apply -f -", "apiVersion: v1\nkind: Node\nmetadata: {name: node-0}", "node/node-0 created")
	kubectl("cordon node-0", "", "node/node-0 cordoned")
	kubectl("run web --image pause", "", "pod/web created")
	kubectl("create --raw /api/v1/namespaces/default/pods/web/binding -f -", `{"metadata":{"name":"web"},"target":{"name":"node-0"}}`, "Success")
	stop()

	defer serve(t, dir)()
	kubectl("get nodes --field-selector spec.unschedulable=true -o name", "", "node/node-0")
	kubectl("get pod web -o jsonpath={.spec.nodeName}", "", "node-0")
	kubectl("wait pod/web --for condition=PodScheduled", "", "condition met")
	kubectl("delete pod web", "", `pod "web" deleted`)
	kubectl("get pods", "", "No resources found")
}
