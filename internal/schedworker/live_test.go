package schedworker

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/manifest/dump"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALiveClusterGetsTheVerdictsOfItsDump(t *testing.T) {
	server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	must(t, err)
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "config")
	must(t, server.WriteKubeconfig(kubeconfig))
	config := server.RESTConfig()
	config.QPS = -1
	client := kubernetes.NewForConfigOrDie(config)

	file, err := os.Open("testdata/cluster.yaml")
	must(t, err)
	defer file.Close()
	must(t, dump.Read(t.Context(), file.Name(), file, func(object apikinds.Object) {
		var err error
		switch object := object.(type) {
		case *corev1.Node:
			_, err = client.CoreV1().Nodes().Create(t.Context(), object, metav1.CreateOptions{})
		case *corev1.Pod:
			if object.Status.Phase == "" {
				_, err = client.CoreV1().Pods(object.Namespace).Create(t.Context(), object, metav1.CreateOptions{})
			}
		}
		must(t, err)
	}))
	version := func() string {
		pods, err := client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{})
		must(t, err)
		return pods.ResourceVersion
	}

	const question = " -f testdata/web.yaml --replicas"
	before := version()
	live, saved := verdictsOf(t, "", "--kubeconfig "+kubeconfig+question)[0], verdictsOf(t, "", "--cluster testdata/cluster.yaml"+question)[0]
	if !reflect.DeepEqual(live, saved) {
		t.Errorf("live %+v\nsaved %+v", live, saved)
	}
	if after := version(); after != before {
		t.Errorf("the cluster went from version %s to %s", before, after)
	}
}

// fakeapi neither pages nor forbids, so this server stands in for one that does.
func TestExplainFollowsPagesAndWarnsOfForbiddenKinds(t *testing.T) {
	for forbidden, want := range map[string]struct {
		code cli.Code
		said []string
	}{
		"pods":  {cli.OK, []string{"fits on 3 of 3 nodes", "would not list pods", "every node counts as empty"}},
		"nodes": {cli.Failed, []string{"cannot list nodes", "ask for the right"}},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || r.FormValue("limit") == "" {
				t.Errorf("got %s %s", r.Method, r.URL)
			}
			w.Header().Set("Content-Type", "application/json")
			switch page := r.FormValue("continue"); path.Base(r.URL.Path) {
			case forbidden:
				w.WriteHeader(http.StatusForbidden)
			case "nodes":
				fmt.Fprintf(w, `{"apiVersion":"v1","kind":"NodeList","metadata":{"continue":%q},"items":[{"metadata":{"name":"n%s"},`+
					`"status":{"allocatable":{"cpu":"4","memory":"8Gi","pods":"9"}}}]}`, map[string]string{"": "b", "b": "c"}[page], page)
			default:
				w.WriteHeader(http.StatusNotFound)
			}
		}))
		kubeconfig := filepath.Join(t.TempDir(), "config")
		save(t, kubeconfig, "current-context: a\ncontexts: [{name: a, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: '"+server.URL+"'}}]\n")
		code, stdout, stderr := runExplain(t, "", "--kubeconfig "+kubeconfig+" -f testdata/web.yaml")
		server.Close()
		for _, text := range want.said {
			if code != want.code || !strings.Contains(stdout+stderr, text) {
				t.Errorf("with %s forbidden, got exit %d, want %d and %q:\n%s%s", forbidden, code, want.code, text, stdout, stderr)
			}
		}
	}
}
