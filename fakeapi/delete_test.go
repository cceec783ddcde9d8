package fakeapi_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
)

func TestDeleting(t *testing.T) {
	onEither(t, eitherTest{"every kind", deleteEveryKind}, eitherTest{"grace", deleteGracefully},
		eitherTest{"propagation", deleteWithPropagation}, eitherTest{"collection", deleteCollection})
}

func deleteEveryKind(t *testing.T, c either) {
	for resource, answer := range map[string]string{
		"pods": "Pod", "services": "Service", "persistentvolumes": "PersistentVolume", "persistentvolumeclaims": "PersistentVolumeClaim",
		"storageclasses": "StorageClass", "csidrivers": "CSIDriver", "csinodes": "CSINode", "volumeattachments": "VolumeAttachment",
		"nodes": "", "priorityclasses": "", "csistoragecapacities": "", "poddisruptionbudgets": "", "events": "",
		"replicationcontrollers": "", "replicasets": "", "statefulsets": "", "deployments": "", "daemonsets": "", "jobs": "",
	} {
		t.Run(resource, func(t *testing.T) {
			const background = "?propagationPolicy=Background"
			path, object := sample(t, resource, `"name":"held"`)
			held, free := path+"/held", path+"/free"
			c.ask(t, 201, "POST "+path, object)
			before := c.ask(t, 200, "PATCH "+held, `{"metadata":{"finalizers":["a.example/a","b.example/b"]}}`).Metadata
			first := c.ask(t, 200, "DELETE "+held+background, "").Metadata
			if first.DeletionTimestamp == nil || *first.DeletionGracePeriodSeconds != 0 || first.Generation != before.Generation+min(before.Generation, 1) {
				t.Errorf("got %+v, want it terminating, in the generation after %d", first, before.Generation)
			}
			wantEqual(t, c.ask(t, 200, "DELETE "+held+background, "").Metadata.DeletionTimestamp, first.DeletionTimestamp)
			c.ask(t, 422, "PATCH "+held, `{"metadata":{"finalizers":["a.example/a","c.example/c"]}}`)
			c.ask(t, 200, "PATCH "+held, `{"metadata":{"finalizers":["b.example/b"]}}`)
			c.ask(t, 200, "GET "+held, "")
			c.ask(t, 200, "PATCH "+held, `{"metadata":{"finalizers":null}}`)
			c.ask(t, 404, "GET "+held, "")

			c.ask(t, 201, "POST "+path, strings.Replace(object, `"held"`, `"free"`, 1))
			uid := c.ask(t, 200, "PATCH "+free, `{"metadata":{"finalizers":null}}`).Metadata.UID
			gone := c.ask(t, 200, "DELETE "+free+background, "")
			if gone.Kind != cmp.Or(answer, "Status") || cmp.Or(gone.Metadata.UID, gone.Details.UID) != uid || (answer == "" && gone.Details.Kind != resource) {
				t.Errorf("got %+v, want a %s about %s", gone, cmp.Or(answer, "Status"), uid)
			}
			c.ask(t, 404, "GET "+free, "")
		})
	}
}

func deleteGracefully(t *testing.T, c either) {
	remove := func(name, options string) metav1.ObjectMeta {
		t.Helper()
		return c.ask(t, 200, "DELETE "+podsPath+"/"+name, options).Metadata
	}
	wantGrace := func(pod metav1.ObjectMeta, seconds int64) (began metav1.Time) {
		t.Helper()
		wantEqual(t, *pod.DeletionGracePeriodSeconds, seconds)
		return metav1.NewTime(pod.DeletionTimestamp.Add(-time.Duration(seconds) * time.Second))
	}
	slow := boundPod("slow")
	slow.Spec.TerminationGracePeriodSeconds = new(int64(900))
	created := c.create(t, slow).CreationTimestamp
	wantGrace(remove("slow", `{"dryRun":["All"],"gracePeriodSeconds":5}`), 5)
	began := wantGrace(remove("slow", ""), 900)
	if began.Before(&created) || began.After(time.Now()) {
		t.Errorf("the grace period began at %v, for a pod of %v", began, created)
	}
	wantEqual(t, wantGrace(remove("slow", `{"gracePeriodSeconds":1000}`), 900), began)
	wantEqual(t, wantGrace(remove("slow?gracePeriodSeconds=600", ""), 600), began)
	wantEqual(t, wantGrace(remove("slow", ""), 600), began)
	c.ask(t, 200, "PATCH "+podsPath+"/slow", `{"metadata":{"labels":{"still":"here"}}}`)
	c.wantPods(t, metav1.ListOptions{}, "slow")
	wantGrace(remove("slow", `{"gracePeriodSeconds":0}`), 0)

	c.create(t, newPod("unbound"))
	wantGrace(remove("unbound", `{"gracePeriodSeconds":60}`), 0)
	c.create(t, boundPod("ended"))
	c.ask(t, 200, "PATCH "+podsPath+"/ended/status", `{"status":{"phase":"Succeeded"}}`)
	wantGrace(remove("ended", ""), 0)
	c.wantPods(t, metav1.ListOptions{})

	held := boundPod("held")
	held.Finalizers = []string{"a.example/a"}
	c.create(t, held)
	wantGrace(remove("held", `{"gracePeriodSeconds":700}`), 700)
	c.ask(t, 200, "PATCH "+podsPath+"/held", `{"metadata":{"finalizers":null}}`)
	c.wantPods(t, metav1.ListOptions{}, "held")
	remove("held", `{"gracePeriodSeconds":0}`)
	c.wantPods(t, metav1.ListOptions{})
}

func deleteWithPropagation(t *testing.T, c either) {
	for i, test := range []struct{ resource, has, options, want string }{
		{"deployments", "", "", ""},
		{"deployments", "", `{"propagationPolicy":"Orphan"}`, "orphan"},
		{"deployments", "", `{"orphanDependents":true}`, "orphan"},
		{"deployments", `"orphan"`, `{"propagationPolicy":"Foreground"}`, "foregroundDeletion"},
		{"deployments", `"orphan"`, `{"propagationPolicy":"Background"}`, ""},
		{"jobs", "", "", "orphan"},
		{"jobs", `"foregroundDeletion"`, "", "foregroundDeletion"},
		{"replicationcontrollers", "", "", "orphan"},
		{"replicationcontrollers", "", `{"orphanDependents":false}`, ""},
		{"events", "", `{"propagationPolicy":"Orphan"}`, ""},
	} {
		name := fmt.Sprint("owner-", i)
		path, object := sample(t, test.resource, `"name":"`+name+`","finalizers":[`+test.has+`]`)
		c.ask(t, 201, "POST "+path, object)
		got := c.ask(t, 200, "DELETE "+path+"/"+name, test.options)
		if strings.Join(got.Metadata.Finalizers, " ") != test.want || (got.Kind == "Status") != (test.want == "") {
			t.Errorf("%+v: got a %s with the finalizers %q", test, got.Kind, got.Metadata.Finalizers)
		}
	}
	c.ask(t, 422, "DELETE "+podsPath+"/any", `{"propagationPolicy":"Sideways"}`)
}

func deleteCollection(t *testing.T, c either) {
	for name, app := range map[string]string{"a": "web", "b": "web", "c": "db"} {
		pod := newPod(name)
		pod.Labels = map[string]string{"app": app}
		c.create(t, pod)
	}
	c.ask(t, 200, "DELETE "+podsPath+"?dryRun=All", "")
	if list := c.ask(t, 200, "DELETE "+podsPath+"?labelSelector=app%3Dweb", ""); list.Kind != "PodList" || len(list.Items) != 2 {
		t.Errorf("got %+v, want a list of the two pods", list)
	}
	c.wantPods(t, metav1.ListOptions{}, "c")
	check(t, c.pods.DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	c.wantPods(t, metav1.ListOptions{})
	c.ask(t, 405, "DELETE /api/v1/namespaces", "")
	c.ask(t, 405, "DELETE /api/v1/pods", "")
}

func TestAnObjectThatLingersHoldsItsNamespace(t *testing.T) {
	c := connect(apiAlone(t))
	const team = "/api/v1/namespaces/team"
	c.ask(t, 201, "POST /api/v1/namespaces", `{"metadata":{"name":"team"}}`)
	c.ask(t, 201, "POST "+team+"/pods", podJSON(`"name":"held","finalizers":["a.example/a"]`, 1))
	c.ask(t, 200, "DELETE "+team, "")
	namespace, err := c.core.Namespaces().Get(t.Context(), "team", metav1.GetOptions{})
	check(t, err)
	wantEqual(t, namespace.Status.Phase, corev1.NamespaceTerminating)
	c.ask(t, 403, "POST "+team+"/pods", podJSON(`"name":"late"`, 1))
	c.ask(t, 200, "PATCH "+team+"/pods/held", `{"metadata":{"finalizers":null}}`)
	c.ask(t, 404, "GET "+team, "")
}

// A finalizer of the collector that it overlooked would hold its object for ever.
func TestNoPropagationPolicyStrandsAnObject(t *testing.T) {
	full := newCluster(t)
	c, resources := connect(full.RESTConfig()), []string{"nodes", "pods"}
	for _, kind := range slices.Concat(apikinds.Supporting, apikinds.Workloads) {
		resources = append(resources, kind.Plural)
	}
	for _, resource := range resources {
		for _, policy := range []string{"Orphan", "Foreground"} {
			t.Run(resource+" "+policy, func(t *testing.T) {
				name := strings.ToLower(policy)
				path, object := sample(t, resource, `"name":"`+name+`"`)
				c.ask(t, 201, "POST "+path, object)
				c.ask(t, 200, "DELETE "+path+"/"+name+"?propagationPolicy="+policy, "")
				check(t, full.Settle(t.Context()))
				c.ask(t, 404, "GET "+path+"/"+name, "")
			})
		}
	}
}
