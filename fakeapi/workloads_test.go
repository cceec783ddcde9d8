package fakeapi_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/testpeer"
	"github.com/podstorm/podstorm/worker"
)

// site is a cluster for the tests of controllers.
type site struct {
	cluster
	t       *testing.T
	options fakeapi.Options
}

// newSite has the nodes node-0 and up.
func newSite(t *testing.T, kubelets bool, nodes int) *site {
	s := &site{t: t, options: onSharedEtcd(t)}
	s.options.Kubelets = kubelets
	s.cluster = start(t, s.options, runtime.ContentTypeProtobuf)
	for i := range nodes {
		s.add(t, roomyNode(fmt.Sprint("node-", i)))
	}
	return s
}

func withAndWithoutKubelets(t *testing.T, nodes int, test func(*testing.T, *site)) {
	for _, kubelets := range []bool{true, false} {
		t.Run(fmt.Sprint("kubelets=", kubelets), func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, kubelets, nodes))
		})
	}
}

func roomyNode(name string, taints ...corev1.Taint) *corev1.Node {
	node := &corev1.Node{ObjectMeta: named(name), Spec: corev1.NodeSpec{Taints: taints}}
	node.Labels = map[string]string{corev1.LabelHostname: name}
	node.Status.Capacity = corev1.ResourceList{"cpu": resource.MustParse("4"), "memory": resource.MustParse("8Gi"), "pods": resource.MustParse("110")}
	node.Status.Images = []corev1.ContainerImage{{Names: []string{"pause:latest", "pause:2"}, SizeBytes: 1 << 20}}
	return node
}

func templateOf(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: ofApp(app).MatchLabels}, Spec: newPod("").Spec}
}

func (s *site) restart() {
	check(s.t, s.Close())
	s.cluster = start(s.t, s.options, runtime.ContentTypeProtobuf)
	check(s.t, s.Settle(s.t.Context()))
}

func (s *site) schedule() {
	ended := make(chan error)
	go func() { ended <- worker.Run(s.t.Context(), worker.Options{REST: s.RESTConfig()}) }()
	s.t.Cleanup(func() { check(s.t, <-ended) })
}

func (s *site) tryKubectl(input, line string) (string, error) {
	dir := s.t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := s.WriteKubeconfig(kubeconfig); err != nil {
		return "", err
	}
	command := exec.CommandContext(s.t.Context(), "kubectl", append([]string{"--kubeconfig", kubeconfig, "--cache-dir", dir}, strings.Fields(line)...)...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (s *site) kubectl(input, line string) string {
	s.t.Helper()
	testpeer.Find(s.t, "kubectl")
	output, err := s.tryKubectl(input, line)
	if err != nil {
		s.t.Fatalf("kubectl %s: %v\n%s", line, err, output)
	}
	return output
}

// merge patches the object at a path such as "pods/web/status", and waits for the controllers.
func (s *site) merge(path, patch string) {
	s.t.Helper()
	check(s.t, s.core.RESTClient().Patch(types.MergePatchType).AbsPath(urlOf(path)).Body([]byte(patch)).Do(s.t.Context()).Error())
	check(s.t, s.Settle(s.t.Context()))
}

// drop deletes the object at a path, and waits for the controllers.
func (s *site) drop(path string, policy metav1.DeletionPropagation) {
	s.t.Helper()
	check(s.t, s.core.RESTClient().Delete().AbsPath(urlOf(path)).Body(&metav1.DeleteOptions{PropagationPolicy: &policy}).Do(s.t.Context()).Error())
	check(s.t, s.Settle(s.t.Context()))
}

func (s *site) has(path string) bool {
	return s.core.RESTClient().Get().AbsPath(urlOf(path)).Do(s.t.Context()).Error() == nil
}

func urlOf(path string) string {
	switch plural, _, _ := strings.Cut(path, "/"); plural {
	case "nodes":
		return "/api/v1/" + path
	case "pods", "persistentvolumeclaims":
		return "/api/v1/namespaces/default/" + path
	case "jobs":
		return "/apis/batch/v1/namespaces/default/" + path
	case "poddisruptionbudgets":
		return "/apis/policy/v1/namespaces/default/" + path
	}
	return "/apis/apps/v1/namespaces/default/" + path
}

func (s *site) podsOf(app string, fields ...string) []corev1.Pod {
	s.t.Helper()
	list, err := s.pods.List(s.t.Context(), metav1.ListOptions{LabelSelector: "app=" + app, FieldSelector: strings.Join(fields, ",")})
	check(s.t, err)
	return list.Items
}

func (s *site) nodesOf(app string) string {
	var nodes []string
	for _, pod := range s.podsOf(app) {
		nodes = append(nodes, pod.Spec.NodeName)
	}
	slices.Sort(nodes)
	return strings.Join(nodes, " ")
}

// until waits for describe to return want.
func until[T comparable](s *site, want T, describe func() T) {
	s.t.Helper()
	var got T
	err := wait.PollUntilContextTimeout(s.t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		got = describe()
		return got == want, nil
	})
	if err != nil {
		s.t.Fatalf("got %v, want %v", got, want)
	}
}

func (s *site) untilPods(app string, want int, fields ...string) {
	s.t.Helper()
	until(s, want, func() int { return len(s.podsOf(app, fields...)) })
}

// extremes watches an app from now on. Its result goes through every event so far, and
// returns the fewest pods that were serving at once and the most that were not terminating.
func (s *site) extremes(app string) func() (fewest, most int) {
	options := metav1.ListOptions{LabelSelector: "app=" + app}
	list, err := s.pods.List(s.t.Context(), options)
	check(s.t, err)
	options.ResourceVersion = list.ResourceVersion
	watcher := s.watch(s.t, options)
	pods := map[string]*corev1.Pod{}
	for _, pod := range list.Items {
		pods[pod.Name] = &pod
	}
	return func() (fewest, most int) {
		last := newPod("last-of-" + app)
		last.Labels, last.Spec.SchedulerName = ofApp(app).MatchLabels, "none"
		s.create(s.t, last)
		for fewest = len(pods); ; {
			serving, staying := s.census(pods)
			fewest, most = min(fewest, serving), max(most, staying)
			event := <-watcher.ResultChan()
			pod, ok := event.Object.(*corev1.Pod)
			switch {
			case !ok:
				s.t.Fatalf("the watch ended with %v", event)
			case pod.Name == last.Name:
				s.drop("pods/"+last.Name, metav1.DeletePropagationBackground)
				return fewest, most
			case event.Type == watch.Deleted:
				delete(pods, pod.Name)
			default:
				pods[pod.Name] = pod
			}
		}
	}
}

func (s *site) census(pods map[string]*corev1.Pod) (serving, staying int) {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		if staying++; reportsReady(pod) || !s.options.Kubelets && pod.Spec.NodeName != "" {
			serving++
		}
	}
	return serving, staying
}
