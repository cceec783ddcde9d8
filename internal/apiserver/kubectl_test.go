package apiserver_test

import (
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

func newTerminal(t *testing.T) terminal {
	k := terminal{t, testpeer.Find(t, "kubectl"), t.TempDir()}
	t.Cleanup(serve(t, k.dir))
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

	k.prints("create -f -", "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: high}\nvalue: 9", "^priorityclass.* created\n$")
	k.prints("apply -f -", "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Node, metadata: {name: a}}]", "^node/a created\n$")
}
