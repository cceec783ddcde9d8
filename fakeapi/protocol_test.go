package fakeapi_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
)

const podsPath = "/api/v1/namespaces/default/pods"

// request is a line such as "GET /api", with what goes along.
type request struct{ line, contentType, accept, body string }

func (r request) send(t *testing.T, config *rest.Config) *http.Response {
	t.Helper()
	client, err := rest.HTTPClientFor(config)
	check(t, err)
	method, path, _ := strings.Cut(r.line, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, config.Host+path, strings.NewReader(r.body))
	check(t, err)
	req.Header.Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	req.Header.Set("Accept", r.accept)
	response, err := client.Do(req)
	check(t, err)
	return response
}

// wantCode also wants a failure to come as a Status.
func (r request) wantCode(t *testing.T, config *rest.Config, want int) {
	t.Helper()
	response := r.send(t, config)
	defer response.Body.Close()
	status := metav1.Status{Code: int32(response.StatusCode)}
	if response.StatusCode >= http.StatusBadRequest {
		status = metav1.Status{}
		check(t, json.NewDecoder(response.Body).Decode(&status))
	}
	if response.StatusCode != want || int(status.Code) != want {
		t.Errorf("%s %.80q: got %d (%d %.200s), want %d", r.line, r.body, response.StatusCode, status.Code, status.Message, want)
	}
}

func podJSON(metadata string, argumentBytes int) string {
	return fmt.Sprintf(`{"metadata":{%s},"spec":{"containers":[{"name":"main","image":"pause","args":[%q]}]}}`, metadata, strings.Repeat("x", argumentBytes))
}

func TestStatusCodes(t *testing.T) {
	c := newCluster(t)
	c.create(t, newPod("a"))
	const post, patch = "POST " + podsPath, "PATCH " + podsPath + "/a"
	for r, code := range map[request]int{
		{line: "POST /api/v1/nodes", contentType: "application/yaml", body: "metadata: {name: node}"}: 201,
		{line: "GET " + podsPath, accept: "application/json;as=Table, application/json"}:              200,

		{line: post, body: "{"}:                                                     400,
		{line: post, body: `{"kind":"Node"}`}:                                       400,
		{line: post, body: podJSON(`"name":"b","namespace":"other"`, 1)}:            400,
		{line: post, body: podJSON(`"name":"b","resourceVersion":"3"`, 1)}:          400,
		{line: post, contentType: "application/vnd.kubernetes.protobuf", body: "x"}: 400,
		{line: post + "/a/binding", body: `{"metadata":{"name":"b"}}`}:              400,
		{line: "POST " + apiext.BatchPath, body: "[]"}:                              400,
		{line: "PUT " + podsPath + "/a", body: podJSON(`"name":"b"`, 1)}:            400,
		{line: "GET " + podsPath + "?fieldSelector=spec.colour%3Dred"}:              400,
		{line: "GET " + podsPath + "?labelSelector=a+in+("}:                         400,
		{line: "GET " + podsPath + "?resourceVersion=soon"}:                         400,
		{line: "GET " + podsPath + "?continue=more"}:                                400,
		{line: patch, contentType: "application/merge-patch+json", body: "{"}:       400,

		{line: "DELETE /api/v1/namespaces/default?dryRun=All"}:         403,
		{line: "GET /apis/unknown.example/v1/things"}:                  404,
		{line: "POST /api/v1/pods"}:                                    405,
		{line: "GET " + podsPath, accept: "text/html"}:                 406,
		{line: post, body: podJSON(`"name":"b"`, 1<<20)}:               413,
		{line: post, body: strings.Repeat(" ", 3<<20+1)}:               413,
		{line: post, contentType: "text/plain"}:                        415,
		{line: patch, contentType: "application/apply-patch+yaml"}:     415,
		{line: post, body: "null"}:                                     422,
		{line: post + "?dryRun=false", body: podJSON(`"name":"b"`, 1)}: 422,
		{line: "DELETE " + podsPath + "/a", body: `{"dryRun":["no"]}`}: 422,
	} {
		r.wantCode(t, c.RESTConfig(), code)
	}
	c.wantPods(t, metav1.ListOptions{}, "a")
}

func TestOnlyHealthChecksNeedNoToken(t *testing.T) {
	c := newCluster(t)
	for _, token := range []string{"", "wrong"} {
		config := c.RESTConfig()
		config.BearerToken = token
		request{line: "GET /readyz"}.wantCode(t, config, http.StatusOK)
		request{line: "GET /api"}.wantCode(t, config, http.StatusUnauthorized)
		request{line: "POST " + podsPath, body: podJSON(`"name":"a"`, 1)}.wantCode(t, config, http.StatusUnauthorized)
	}
	c.wantPods(t, metav1.ListOptions{})
}

func TestAWatcherThatReadsNothingHoldsUpNobody(t *testing.T) {
	c := newCluster(t)
	stuck := request{line: "GET " + podsPath + "?watch=true"}.send(t, c.RESTConfig())
	defer stuck.Body.Close()
	brisk := c.watch(t, metav1.ListOptions{})
	// Together these overflow the 4 MiB that the client buffers for a stream.
	for i := range 12 {
		pod := newPod(fmt.Sprint("pod-", i))
		pod.Spec.Containers[0].Args = []string{strings.Repeat("x", 512<<10)}
		c.create(t, pod)
		wantEvents(t, brisk, "ADDED "+pod.Name)
	}
}
