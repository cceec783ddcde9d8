package fakeapi_test

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func wantPage(t *testing.T, pods corev1client.PodInterface, opts metav1.ListOptions, more bool, want ...string) *corev1.PodList {
	t.Helper()
	list, err := pods.List(t.Context(), opts)
	check(t, err)
	var got []string
	for _, pod := range list.Items {
		got = append(got, pod.Name)
	}
	if !slices.Equal(got, want) || (list.Continue != "") != more {
		t.Fatalf("%v: got %v and the token %q, want %v and more: %t", &opts, got, list.Continue, want, more)
	}
	return list
}

func TestPagesShowOneVersion(t *testing.T) {
	onBothServers(t, func(t *testing.T, config *rest.Config) {
		pods := corev1client.NewForConfigOrDie(config).Pods(metav1.NamespaceDefault)
		create := func(names ...string) {
			for _, name := range names {
				_, err := pods.Create(t.Context(), newPod(name), metav1.CreateOptions{})
				check(t, err)
			}
		}
		create("e", "a", "d", "b", "c")
		first := wantPage(t, pods, metav1.ListOptions{Limit: 2}, true, "a", "b")
		version := first.ResourceVersion
		create("bb")
		check(t, pods.Delete(t.Context(), "c", metav1.DeleteOptions{}))

		second := wantPage(t, pods, metav1.ListOptions{Limit: 2, Continue: first.Continue}, true, "c", "d")
		if last := wantPage(t, pods, metav1.ListOptions{Limit: 2, Continue: second.Continue}, false, "e"); last.ResourceVersion != version {
			t.Errorf("the last page is at version %s, and the first at %s", last.ResourceVersion, version)
		}
		wantPage(t, pods, metav1.ListOptions{Continue: first.Continue}, false, "c", "d", "e")
		wantPage(t, pods, metav1.ListOptions{ResourceVersion: version, ResourceVersionMatch: metav1.ResourceVersionMatchExact}, false, "a", "b", "c", "d", "e")
		wantPage(t, pods, metav1.ListOptions{ResourceVersion: version, Limit: 3}, true, "a", "b", "c")
		wantPage(t, pods, metav1.ListOptions{Limit: 2, FieldSelector: "metadata.name!=b"}, true, "a", "bb")
		wantPage(t, pods, metav1.ListOptions{Limit: 5}, false, "a", "b", "bb", "d", "e")
		wantPage(t, pods, metav1.ListOptions{Limit: 1, ResourceVersion: "0"}, false, "a", "b", "bb", "d", "e")
		request{line: "GET " + podsPath + "?resourceVersion=" + version + "&continue=" + first.Continue}.wantCode(t, config, 400)

		table := getJSON[metav1.Table](t, config, podsPath+"?limit=3", asTable)
		if list := getJSON[corev1.PodList](t, config, podsPath+"?limit=1&continue="+table.Continue, ""); len(table.Rows) != 3 || list.Items[0].Name != "d" || list.Continue == "" {
			t.Errorf("got %d rows and then %v, want 3 and then d with a token", len(table.Rows), list)
		}
	})
}

func TestAnExpiredTokenOffersAnother(t *testing.T) {
	opts := onSharedEtcd(t)
	c := start(t, opts, runtime.ContentTypeProtobuf)
	c.add(t, newPod("a"), newPod("b"))
	first := wantPage(t, c.pods, metav1.ListOptions{Limit: 1}, true, "a")
	c.create(t, newPod("c"))
	check(t, c.Close())

	c = start(t, opts, runtime.ContentTypeProtobuf)
	request{line: "GET " + podsPath + "?resourceVersionMatch=Exact&resourceVersion=" + first.ResourceVersion}.wantCode(t, c.RESTConfig(), 410)
	request{line: "GET /api/v1/nodes?continue=" + first.Continue}.wantCode(t, c.RESTConfig(), 400)
	_, err := c.pods.List(t.Context(), metav1.ListOptions{Continue: first.Continue})
	expired, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsResourceExpired(err) {
		t.Fatalf("got %v, want the token expired", err)
	}
	wantPage(t, c.pods, metav1.ListOptions{Continue: expired.ErrStatus.Continue}, false, "b", "c")
}
