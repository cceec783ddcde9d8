package fakeapi_test

import (
	"fmt"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestScale(t *testing.T) {
	var tests []eitherTest
	for _, resource := range []string{"deployments", "replicasets", "statefulsets", "replicationcontrollers"} {
		tests = append(tests, eitherTest{resource, func(t *testing.T, c either) {
			collection, object := sample(t, resource, "")
			parent, path := collection+"/o", collection+"/o/scale"
			created := c.ask(t, 201, "POST "+collection, object).Metadata
			c.ask(t, 200, "PATCH "+parent+"/status", `{"status":{"replicas":2}}`)
			want := func(replicas int32, generation int64) {
				t.Helper()
				scale := getJSON[autoscalingv1.Scale](t, c.config, path, "")
				wantEqual(t, []string{scale.APIVersion, string(scale.UID)}, []string{"autoscaling/v1", string(created.UID)})
				wantEqual(t, scale.Spec.Replicas, replicas)
				wantEqual(t, scale.Status, autoscalingv1.ScaleStatus{Replicas: 2, Selector: "app=a"})
				wantEqual(t, c.ask(t, 200, "GET "+parent, "").Metadata.Generation, generation)
			}
			put := func(code int, version string, replicas int) {
				t.Helper()
				c.ask(t, code, "PUT "+path, fmt.Sprintf(`{"apiVersion":"autoscaling/v1","kind":"Scale","metadata":{"name":"o","resourceVersion":%q},"spec":{"replicas":%d}}`, version, replicas))
			}
			want(1, 1)
			patched := c.ask(t, 200, "PATCH "+path, `{"spec":{"replicas":3},"status":{"replicas":9}}`)
			wantEqual(t, patched.Kind, "Scale")
			c.ask(t, 200, "PATCH "+path+"?dryRun=All", `{"spec":{"replicas":4}}`)
			put(409, created.ResourceVersion, 5)
			put(422, "", -1)
			want(3, 2)
			put(200, patched.Metadata.ResourceVersion, 0)
			want(0, 3)
			wantTable(t, getJSON[metav1.Table](t, c.config, path, asTable), "Name|Desired|Available|Age", "o|0|2|*")
			c.ask(t, 404, "GET "+collection+"/absent/scale", "")
		}})
	}
	onEither(t, tests...)
}
