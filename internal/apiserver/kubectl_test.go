package apiserver_test

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/testpeer"
)

// terminal runs kubectl against a server of its own.
type terminal struct {
	t           *testing.T
	binary, dir string
}

func newTerminal(t *testing.T, args ...string) terminal {
	k := terminal{t, testpeer.Find(t, "kubectl"), t.TempDir()}
	t.Cleanup(serve(t, k.dir, args...))
	return k
}

func (k terminal) command(args string) *exec.Cmd {
	cmd := exec.CommandContext(k.t.Context(), k.binary, append([]string{"--kubeconfig", "kubeconfig", "--cache-dir", "cache"}, strings.Fields(args)...)...)
	cmd.Dir = k.dir
	return cmd
}

func (k terminal) want(succeeds bool, args, stdin, pattern string) {
	k.t.Helper()
	cmd := k.command(args)
	cmd.Stdin = strings.NewReader(stdin)
	if output, err := cmd.CombinedOutput(); (err == nil) != succeeds || !regexp.MustCompile(pattern).Match(output) {
		k.t.Errorf("kubectl %s: got %v and\n%s\nwant %s", args, err, output, pattern)
	}
}

func (k terminal) prints(args, stdin, pattern string) {
	k.t.Helper()
	k.want(true, args, stdin, pattern)
}

func (k terminal) fails(args, stdin, pattern string) {
	k.t.Helper()
	k.want(false, args, stdin, pattern)
}

const webPod = `{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {tier: front}},
  spec: {containers: [{name: main, image: "pause:1", resources: {requests: {cpu: 500m}}}]}}`

func TestKubectlAppliesAndValidates(t *testing.T) {
	t.Parallel()
	k := newTerminal(t)
	pod := "---\n" + webPod
	k.prints("apply -f -", pod, "^pod/web created\n$")
	k.prints("apply -f -", strings.NewReplacer("pause:1", "pause:2", "tier", "layer").Replace(pod), "^pod/web configured\n$")
	k.prints("get pod web -o jsonpath={.metadata.labels}{..image}", "", `^{"layer":"front"}pause:2$`)

	misspelt := strings.Replace(pod, "spec: {", "spec: {nodeSelectr: {a: b}, ", 1)
	const unknown = `unknown field "spec.nodeSelectr"`
	k.fails("apply -f -", misspelt, unknown)
	misspelt = strings.Replace(misspelt, "web", "other", 1)
	k.fails("apply -f -", misspelt, unknown)
	k.fails("create -f -", misspelt, unknown)
	k.fails("create -f -", "apiVersion: v1\nkind: List\nitems: ["+strings.TrimPrefix(misspelt, "---\n")+"]", unknown)
	k.prints("create --validate=warn -f -", misspelt, "Warning: "+unknown)
	k.fails("explain pod", "", "not found in OpenAPI schema")

	k.prints("create -f -", "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: high}\nvalue: 9", "^priorityclass.* created\n$")
	k.prints("apply -f -", "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Node, metadata: {name: a}}]", "^node/a created\n$")
}

const (
	readyNode = `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"},
  "status": {"capacity": {"cpu": "2", "memory": "4Gi", "pods": "10"}, "conditions": [{"type": "Ready", "status": "True"}]}}`
	failedScheduling = `{"apiVersion": "events.k8s.io/v1", "kind": "Event", "metadata": {"name": "web.1"},
  "regarding": {"kind": "Pod", "namespace": "default", "name": "web", "uid": %q}, "eventTime": "2020-01-01T00:00:00.000000Z",
  "type": "Warning", "reason": "FailedScheduling", "action": "Scheduling", "note": "no room", "reportingController": "sched", "reportingInstance": "one"}`
)

func TestKubectlShowsAndEditsACluster(t *testing.T) {
	t.Parallel()
	k := newTerminal(t)
	k.prints("create -f -", readyNode, "created")
	k.prints("create -f -", "---\n"+webPod, "created")
	uid, err := k.command("get pod web -o jsonpath={.metadata.uid}").Output()
	check(t, err)
	k.prints("create -f -", fmt.Sprintf(failedScheduling, uid), "created")
	k.prints("describe pod web", "", `Warning +FailedScheduling .* sched +no room`)
	k.prints("get events --field-selector reason=FailedScheduling", "", `^LAST SEEN +TYPE +REASON +OBJECT +MESSAGE\n\w+ +Warning +FailedScheduling +pod/web +no room\n$`)
	k.prints("get events --field-selector reason=Scheduled", "", "No resources found")

	watch := k.command("get pods --watch -o wide --request-timeout 60s")
	output, err := watch.StdoutPipe()
	check(t, errors.Join(err, watch.Start()))
	defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
	lines := bufio.NewScanner(output)
	wantLine := func(pattern string) {
		t.Helper()
		if !lines.Scan() || !regexp.MustCompile(pattern).MatchString(lines.Text()) {
			t.Fatalf("the watch printed %q, want %s", lines.Text(), pattern)
		}
	}
	wantLine(`^NAME +READY +STATUS +RESTARTS +AGE +IP +NODE +NOMINATED NODE +READINESS GATES$`)
	wantLine(`^web +0/1 +Pending +0 +\w+ +<none> +<none> `)
	k.prints("create --raw /api/v1/namespaces/default/pods/web/binding -f -", `{"metadata":{"name":"web"},"target":{"name":"a"}}`, "Success")
	wantLine(`^web +0/1 +\w+ +0 +\w+ +\S+ +a `)
	k.prints("wait pod/web --for condition=PodScheduled", "", "condition met")

	k.prints("label node a node-role.kubernetes.io/gpu=", "", "labeled")
	k.prints("taint node a dedicated=ml:NoSchedule", "", "tainted")
	k.prints("cordon a", "", "cordoned")
	k.prints("get nodes", "", `\na +Ready,SchedulingDisabled +gpu `)
	k.prints("describe node a", "", `(?s)dedicated=ml:NoSchedule.*default +web .*Allocated resources.*cpu +500m \(25%\)`)
	k.prints("get nodes -o custom-columns=N:.metadata.name,CPU:.status.allocatable.cpu", "", `^N +CPU\na +2\n$`)
	k.prints("get pods -A --show-labels --sort-by .spec.nodeName", "", `\ndefault +web .* tier=front\n$`)
	k.prints("get priorityclasses --chunk-size 1", "", `^NAME .*\nsystem-cluster-critical .*\nsystem-node-critical .*\n$`)
}
