package main

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/realstack"
)

func writeKubeconfig(t *testing.T, path, server string) string {
	t.Helper()
	text := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server + "'}}]}"
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyTheFlagPointsARunAtAServer(t *testing.T) {
	ambient := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the ambient server was asked for %s", r.URL) }))
	defer ambient.Close()
	work := t.TempDir()
	file := writeKubeconfig(t, filepath.Join(work, ".kube", "config"), ambient.URL)
	host, port, _ := strings.Cut(ambient.Listener.Addr().String(), ":")
	for name, value := range map[string]string{
		"HOME": work, "KUBECONFIG": file, "PODSTORM_KUBECONFIG": file, "PODSTORM_CONTEXT": "c", "KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": port,
	} {
		t.Setenv(name, value)
	}
	start(t, work, small("--out", "own")...).finish(cli.OK)
	wantCells(t, filepath.Join(work, "own"), 1, 1)
	start(t, work, "clean").finish(cli.BadInput, "name a file")
	start(t, work, small("--kubeconfig", "")...).finish(cli.BadInput, "name a file")
	start(t, work, small("--context", "c")...).finish(cli.BadInput, "name a file")
	start(t, work, small("--kubeconfig", file, "--context", "other")...).finish(cli.BadInput, `"other" is not among`)
	start(t, work, small("--kubeconfig", file, "--nats", ambient.URL)...).finish(cli.BadInput, "leave out --etcd and --nats")

	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	start(t, work, small("--kubeconfig", writeKubeconfig(t, file, broken.URL))...).finish(cli.Failed, broken.URL, "check that it runs")
	run := start(t, work, small("--kubeconfig", writeKubeconfig(t, file, strings.Replace(broken.URL, "//", "//me:hunter2@", 1)))...)
	if run.finish(cli.BadInput, "move them under users"); strings.Contains(run.stderr, "hunter2") {
		t.Error(run.stderr)
	}
}

// addLookalikes makes two real nodes, namespaces and pods that have the label of a run.
func addLookalikes(t *testing.T, cluster *realstack.Cluster) {
	core, create := cluster.Client.CoreV1(), metav1.CreateOptions{}
	for name, value := range map[string]string{"allowed-shop": "allowed", "shop": "podstorm-canary"} {
		meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{"podstorm.io/run": value}}
		_, nodeErr := core.Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: meta}, create)
		_, namespaceErr := core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: meta}, create)
		_, podErr := core.Pods(name).Create(t.Context(), &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}}}, create)
		if nodeErr != nil || namespaceErr != nil || podErr != nil {
			t.Fatal(nodeErr, namespaceErr, podErr)
		}
	}
}

func TestAnExistingServerIsCleanAfterAnInterruptAndCanBeCleanedAfterAKill(t *testing.T) {
	cluster, work := realstack.Start(t), t.TempDir()
	// count is of nodes, namespaces and pods.
	count := func() (counts [3]int) {
		ours := metav1.ListOptions{LabelSelector: "podstorm.io/run"}
		nodes, nodesErr := cluster.Client.CoreV1().Nodes().List(t.Context(), ours)
		namespaces, namespacesErr := cluster.Client.CoreV1().Namespaces().List(t.Context(), ours)
		pods, podsErr := cluster.Client.CoreV1().Pods("").List(t.Context(), ours)
		if nodesErr != nil || namespacesErr != nil || podsErr != nil {
			t.Fatal(nodesErr, namespacesErr, podsErr)
		}
		return [3]int{len(nodes.Items), len(namespaces.Items), len(pods.Items)}
	}
	against := func(args ...string) *invocation {
		return start(t, work, append([]string{"run", "basic", "--nodes", "10", "--pods", "300", "--kubeconfig", cluster.Kubeconfig}, args...)...)
	}
	storming := func() *invocation {
		run := against("--rate", "10")
		run.await("About to load kube-apiserver v1.")
		for deadline := time.Now().Add(time.Minute); count()[2] < 3; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the storm did not begin")
			}
		}
		return run
	}

	// loadgen must not inherit an ignored hangup from whatever runs the tests.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	for _, ending := range []syscall.Signal{syscall.SIGINT, syscall.SIGHUP} {
		run := storming()
		run.signal(ending)
		if run.finish(cli.Interrupted); count() != [3]int{} {
			t.Fatalf("%v objects are left after the signal %q", count(), ending)
		}
	}

	run := storming()
	run.signal(syscall.SIGKILL)
	run.wait()
	against().finish(cli.Failed, "loadgen clean")
	addLookalikes(t, cluster)
	clean := func(verb string, args ...string) {
		run := start(t, work, append([]string{"clean", "--kubeconfig", cluster.Kubeconfig}, args...)...)
		run.finish(cli.OK)
		if !regexp.MustCompile(`^` + verb + ` from .*\n  podstorm-\w{6}: .*namespaces 1, nodes 10, pods \d+.*\n$`).Match(run.stdout.Bytes()) {
			t.Errorf("clean %v says:\n%s", args, &run.stdout)
		}
	}
	clean("Would remove", "--dry-run")
	if clean("Removed"); count() != [3]int{2, 2, 2} {
		t.Fatalf("%v objects are left after the cleaning, want the lookalikes", count())
	}

	run = against("--out", "out")
	run.finish(cli.OK)
	wantCells(t, filepath.Join(work, "out"), 1, 1)
	shown := map[string]string{"the terminal": run.stdout.String() + run.stderr}
	err := filepath.WalkDir(filepath.Join(work, "out"), func(path string, entry fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		shown[entry.Name()] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for place, text := range shown {
		if strings.Contains(text, cluster.REST.BearerToken) || strings.Contains(text, "fakeapi") {
			t.Errorf("%s has the token, or speaks of fakeapi", place)
		}
	}
	for _, place := range []string{"the terminal", "report.html", "throughput-by-percentage.svg"} {
		if !strings.Contains(shown[place], "on kube-apiserver v1.") {
			t.Errorf("%s does not name the server", place)
		}
	}
}
