package snapshot

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/explain"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/testpeer"
)

const allKinds = "nodes,pods,ns,svc,rc,rs,sts,pc,pdb,pv,pvc,sc,csinodes,csidrivers,csistoragecapacities,volumeattachments,secrets"

func TestARealClusterKeepsItsVerdicts(t *testing.T) {
	program, stack, dir := testpeer.Find(t, "kubectl"), realstack.Start(t), t.TempDir()
	kubectl := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), program, append(args, "--kubeconfig", stack.Kubeconfig, "--cache-dir", dir)...)
		cmd.Stderr = t.Output()
		return cmd.Output()
	}
	// Admission may not have heard of a class yet when the first pod names it.
	eventually(t, func() bool { _, err := kubectl("apply", "--validate=false", "-f", variedCluster); return err == nil })
	_, err := kubectl("patch", "pv", "acme-free", "--subresource=status", "-p", `{"status":{"phase":"Available"}}`)
	must(t, err)

	live, err := FromServer(t.Context(), stack.REST, Options{})
	must(t, err)
	for _, format := range []string{"json", "yaml"} {
		text, err := kubectl("get", allKinds, "-A", "-o", format)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, format), text, 0o600))
		saved, err := FromFiles(t.Context(), []string{filepath.Join(dir, format)}, nil, Options{})
		must(t, err)
		saved.Source = live.Source
		if diff := cmp.Diff(textOf(t, live), textOf(t, saved)); diff != "" {
			t.Errorf("the server and its %s differ:\n%s", format, diff)
		}
	}
	if text := textOf(t, live); strings.Contains(text, secret) {
		t.Errorf("the profile has a secret:\n%s", text)
	}

	objects, probes := fetch(t, stack.REST), only[*corev1.Pod](objectsIn(t, "testdata/probes.yaml"))
	for _, probe := range probes {
		must(t, apidefaults.Priority(probe, slices.Values(only[*schedulingv1.PriorityClass](objects))))
	}
	same := func(node string) string { return node }
	want := outcomes(t, objects, probes, same)
	if diff := cmp.Diff(want, outcomes(t, created(t, live), probes, same)); diff != "" {
		t.Errorf("the import changed verdicts:\n%s", diff)
	}
	if distinct := slices.CompactFunc(slices.Clone(want), func(a, b outcome) bool { return cmp.Equal(a, b) }); len(distinct) < len(probes)-1 {
		t.Errorf("%d probes have only %d verdicts among them", len(probes), len(distinct))
	}

	in, err := readFiles(t.Context(), []string{filepath.Join(dir, "json")}, nil)
	must(t, err)
	names := newAliases()
	anonymous, err := in.draft(t.Context(), names)
	must(t, err)
	want = outcomes(t, objects, probes, func(node string) string { return names.words[node] })
	for _, probe := range probes {
		names.pod(probe)
	}
	// Messages quote taints and resources.
	ignoreMessage := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Message" }, cmp.Ignore())
	if diff := cmp.Diff(want, outcomes(t, created(t, anonymous), probes, same), ignoreMessage); diff != "" {
		t.Errorf("anonymizing changed verdicts:\n%s", diff)
	}
}

// outcome is a verdict without the names of pods.
type outcome struct {
	Feasible []string
	Scores   map[string]map[string]int64
	Message  string
	Victims  map[string]int
}

func outcomes(t *testing.T, objects []apikinds.Object, probes []*corev1.Pod, rename func(node string) string) (all []outcome) {
	verdicts, err := explain.Judge(nil, objects, probes)
	must(t, err)
	for _, v := range verdicts {
		o := outcome{Message: v.Message, Scores: map[string]map[string]int64{}, Victims: map[string]int{}}
		for _, node := range v.Feasible {
			o.Feasible, o.Scores[rename(node)] = append(o.Feasible, rename(node)), v.Scores[node]
		}
		slices.Sort(o.Feasible)
		if v.Preemption != nil {
			for _, choice := range append(v.Preemption.Ties, *v.Preemption) {
				o.Victims[rename(choice.Node)] = len(choice.Victims)
			}
		}
		all = append(all, o)
	}
	return all
}

// created returns what fakeapi holds once it has been given all that precedes the draft's storm.
func created(t *testing.T, draft importer.Draft) (objects []apikinds.Object) {
	server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	must(t, err)
	defer server.Close()
	config := server.RESTConfig()
	config.QPS = -1
	client := kubernetes.NewForConfigOrDie(config).RESTClient()
	for _, batch := range built(t, draft, 0).Batches() {
		root := "/api/v1"
		if i := slices.IndexFunc(apikinds.Supporting, func(k apikinds.Kind) bool { return k.Plural == batch.Plural && k.Group != "" }); i >= 0 {
			root = "/apis/" + apikinds.Supporting[i].GroupVersion().String()
		}
		for _, object := range batch.Objects {
			body, err := json.Marshal(object)
			must(t, err)
			where := root
			if object.GetNamespace() != "" {
				where = path.Join(root, "namespaces", object.GetNamespace())
			}
			must(t, client.Post().AbsPath(where, batch.Plural).SetHeader("Content-Type", "application/json").Body(body).Do(t.Context()).Error())
		}
	}
	eventually(t, func() bool {
		objects = fetch(t, config)
		return !slices.ContainsFunc(only[*corev1.PersistentVolume](objects), func(v *corev1.PersistentVolume) bool { return v.Status.Phase == corev1.VolumePending })
	})
	return objects
}

func fetch(t *testing.T, config *rest.Config) (objects []apikinds.Object) {
	_, err := dump.Fetch(t.Context(), config, func(object apikinds.Object) { objects = append(objects, object) })
	must(t, err)
	return objects
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}
