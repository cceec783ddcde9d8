package fakeapi_test

import (
	"encoding/json"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	protocol "github.com/podstorm/podstorm/fakeapi/internal/rest"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apivalidation/apitest"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/realstack"
)

// either is fakeapi's API alone, or kube-apiserver. It expects kubelets, but
// neither they nor controllers run, so only the test changes anything. It has no Server.
type either struct {
	cluster
	config *rest.Config
}

type eitherTest struct {
	name string
	run  func(*testing.T, either)
}

// onBothServers holds kube-apiserver to the same expectations, which shows that they are right.
func onBothServers(t *testing.T, test func(*testing.T, *rest.Config)) {
	t.Run("fakeapi", func(t *testing.T) { test(t, apiAlone(t)) })
	t.Run("kube-apiserver", func(t *testing.T) { test(t, realstack.Start(t).REST) })
}

// onEither runs the tests in order, on one cluster of each kind.
func onEither(t *testing.T, tests ...eitherTest) {
	onBothServers(t, func(t *testing.T, config *rest.Config) {
		c := connect(config)
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) { test.run(t, c) })
		}
	})
}

func connect(config *rest.Config) either {
	client := kubernetes.NewForConfigOrDie(config)
	return either{cluster{client: client, core: client.CoreV1(), pods: client.CoreV1().Pods(metav1.NamespaceDefault)}, config}
}

func apiAlone(t *testing.T) *rest.Config {
	client, err := etcd.Access{Endpoints: sharedEtcd}.Connect(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, client.Close()) })
	s, err := store.Open(t.Context(), store.Options{KV: client, Prefix: keyspace.NewPrefix(t.TempDir())})
	check(t, err)
	t.Cleanup(s.Close)
	const kubelets, token = true, "token"
	r, err := registry.New(t.Context(), s, kubelets)
	check(t, err)
	server := httptest.NewServer(protocol.New(r, token))
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL, BearerToken: token, QPS: -1}
}

// reply has what the tests read of an object, a list or a Status.
type reply struct {
	Kind     string
	Metadata metav1.ObjectMeta
	Details  metav1.StatusDetails
	Items    []metav1.PartialObjectMetadata
}

func (c either) ask(t *testing.T, code int, line, body string) (r reply) {
	t.Helper()
	asked := request{line: line, body: body}
	if strings.HasPrefix(line, "PATCH") {
		asked.contentType = string(types.MergePatchType)
	}
	response := asked.send(t, c.config)
	defer response.Body.Close()
	var text json.RawMessage
	check(t, json.NewDecoder(response.Body).Decode(&text))
	if check(t, json.Unmarshal(text, &r)); response.StatusCode != code {
		t.Fatalf("%s %s: got %d %s, want %d", line, body, response.StatusCode, text, code)
	}
	return r
}

func boundPod(name string) *corev1.Pod {
	pod := newPod(name)
	pod.Spec.NodeName = "absent"
	return pod
}

// sample returns the path of a collection, and a valid object for it with the given metadata.
func sample(t *testing.T, resource, metadata string) (path, object string) {
	cases := apitest.Cases(t)
	valid := cases[slices.IndexFunc(cases, func(c apitest.Case) bool { return c.Resource == resource && c.Answer.Stored != nil })]
	decoded := apitest.Decode(t, valid.Create)
	path = "/api/v1"
	if version := decoded.GetObjectKind().GroupVersionKind().GroupVersion(); version.Group != "" {
		path = "/apis/" + version.String()
	}
	if decoded.GetNamespace() != "" {
		path += "/namespaces/default"
	}
	return path + "/" + resource, string(apitest.Patch(t, valid.Create, []byte(`{"metadata":{`+metadata+`}}`)))
}
