package schedworker

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/cli"
)

const header = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"

// interrupter stands for a user who presses Ctrl-C once the worker is scheduling.
type interrupter struct {
	strings.Builder
	interrupt func()
}

func (i *interrupter) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "msg=scheduling") {
		i.interrupt()
	}
	return i.Builder.Write(line)
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestExitCodesAndMessages(t *testing.T) {
	t.Chdir(t.TempDir())
	server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if err := os.Mkdir("access", 0o700); err != nil {
		t.Fatal(err)
	}
	client := server.RESTConfig()
	kubeconfig := "current-context: here\ncontexts: [{name: here, context: {cluster: c, user: u}}]\n" +
		"clusters: [{name: c, cluster: {server: '" + client.Host + "', certificate-authority: ca.pem, tls-server-name: " + client.ServerName + "}}]\n" +
		"users: [{name: u, user: {token: '" + client.BearerToken + "'}}]\n"
	save(t, "access/ca.pem", string(client.CAData))
	save(t, "warned.yaml", header+"parallelism: 16\n")
	save(t, "refused.yaml", header+"extenders: [{}]\n")
	edited := func(old, replacement string) string { return strings.Replace(kubeconfig, old, replacement, 1) }

	for _, c := range []struct {
		name, kubeconfig, config string
		code                     cli.Code
		want                     string
	}{
		{"runs until interrupted", kubeconfig, "", cli.Interrupted, "batches=true"},
		{"saved on Windows", "\ufeff" + strings.ReplaceAll(kubeconfig, "\n", "\r\n"), "", cli.Interrupted, "batches=true"},
		{"a setting without effect", kubeconfig, "warned.yaml", cli.Interrupted, "parallelism has no effect"},
		{"a setting not honoured", kubeconfig, "refused.yaml", cli.BadInput, "refused.yaml:3:1: extenders: not supported"},
		{"no such config", kubeconfig, "absent.yaml", cli.BadInput, "absent.yaml: no such file"},
		{"empty kubeconfig", "", "", cli.BadInput, "access/config: has no current-context"},
		{"the wrong file", header, "", cli.BadInput, "cannot be read as a kubeconfig"},
		{"unknown context", edited("name: here", "name: there"), "", cli.BadInput, `"here" is not among its contexts`},
		{"misspelt server", edited("server:", "sever:"), "", cli.BadInput, `no server for cluster "c"`},
		{"unknown user", edited("name: u", "name: v"), "", cli.BadInput, `no user "u"`},
		{"no certificate authority", edited("certificate-authority: ca.pem,", ""), "", cli.Failed, "is not trusted"},
		{"wrong token", edited("token: '", "token: 'x"), "", cli.Failed, "refused the credentials"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join("access", "config")
			save(t, path, c.kubeconfig)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cmd, stderr := Command(), &interrupter{interrupt: cancel}
			cmd.SetErr(stderr)
			code := cli.Execute(ctx, cmd, []string{"--kubeconfig", path, "--config", c.config})
			if said := stderr.String(); code != c.code || !strings.Contains(said, c.want) || strings.Contains(said, client.BearerToken) {
				t.Errorf("got exit %d, %q; want %d, %q and no token", code, said, c.code, c.want)
			}
		})
	}
}
