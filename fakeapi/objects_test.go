package fakeapi_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
)

func TestCreateGetDelete(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		created := c.create(t, newPod("a"))
		if created.UID == "" || created.ResourceVersion == "" || created.CreationTimestamp.IsZero() ||
			created.Spec.SchedulerName != corev1.DefaultSchedulerName || created.Status.Phase != corev1.PodPending {
			t.Errorf("the server's fields are not all set: %v", created)
		}
		if got := c.get(t, "a"); !equality.Semantic.DeepEqual(got, created) {
			t.Errorf("got %v, want %v", got, created)
		}
		_, err := c.pods.Create(t.Context(), newPod("a"), metav1.CreateOptions{})
		wantReason(t, err, metav1.StatusReasonAlreadyExists)

		otherUID := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(types.UID("other"))}}
		wantReason(t, c.pods.Delete(t.Context(), "a", otherUID), metav1.StatusReasonConflict)
		check(t, c.pods.Delete(t.Context(), "a", metav1.DeleteOptions{}))
		_, err = c.pods.Get(t.Context(), "a", metav1.GetOptions{})
		wantReason(t, err, metav1.StatusReasonNotFound)
		wantReason(t, c.pods.Delete(t.Context(), "a", metav1.DeleteOptions{}), metav1.StatusReasonNotFound)
	})
}

func TestAnInvalidPodIsRefusedWithEveryCause(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		pod := newPod("Not_A_Name")
		pod.Spec.Containers[0].Image = ""
		_, err := c.pods.Create(t.Context(), pod, metav1.CreateOptions{})
		if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "metadata.name") || !strings.Contains(err.Error(), "spec.containers[0].image") {
			t.Errorf("got %v, want the name and the image refused", err)
		}
		c.wantPods(t, metav1.ListOptions{})
	})
}

func TestSelectors(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		web, db, system := newPod("web"), newPod("db"), newPod("system")
		web.Labels, web.Spec.NodeName = map[string]string{"app": "web", "canary": ""}, "node"
		db.Labels, db.Spec.HostNetwork = map[string]string{"app": "db"}, true
		system.Namespace = metav1.NamespaceSystem
		for _, pod := range []*corev1.Pod{web, system, db} {
			c.create(t, pod)
		}
		for _, s := range []struct{ labels, fields, want string }{
			{"", "", "db web system"},
			{"app=web", "", "web"},
			{"app!=web", "", "db system"},
			{"app in (db,web),!canary", "", "db"},
			{"canary", "", "web"},
			{"", "spec.nodeName=", "db system"},
			{"", "spec.hostNetwork=true", "db"},
			{"", "status.phase!=Succeeded,metadata.namespace=kube-system", "system"},
			{"app=db", "metadata.name=web", ""},
		} {
			c.wantPods(t, metav1.ListOptions{LabelSelector: s.labels, FieldSelector: s.fields}, strings.Fields(s.want)...)
		}
		inSystem, err := c.core.Pods(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{})
		if check(t, err); len(inSystem.Items) != 1 {
			t.Errorf("kube-system lists %d pods, want 1", len(inSystem.Items))
		}
	})
}

func TestPodsNeedTheirNamespaceAndGoWithIt(t *testing.T) {
	c := newCluster(t)
	pod := newPod("inside")
	pod.Namespace = "team"
	_, err := c.core.Pods("team").Create(t.Context(), pod, metav1.CreateOptions{})
	wantReason(t, err, metav1.StatusReasonNotFound)

	_, err = c.core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: named("team")}, metav1.CreateOptions{})
	check(t, err)
	c.create(t, pod)
	c.create(t, newPod("outside"))
	check(t, c.core.Namespaces().Delete(t.Context(), "team", metav1.DeleteOptions{}))
	wantReason(t, c.core.Namespaces().Delete(t.Context(), "default", metav1.DeleteOptions{}), metav1.StatusReasonForbidden)
	c.wantPods(t, metav1.ListOptions{}, "outside")
}

func TestDryRunChangesNothing(t *testing.T) {
	c, dryRun := newCluster(t), []string{metav1.DryRunAll}
	before := c.create(t, newPod("a"))
	_, err := c.pods.Create(t.Context(), newPod("b"), metav1.CreateOptions{DryRun: dryRun})
	check(t, err)
	_, err = c.pods.Patch(t.Context(), "a", types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`), metav1.PatchOptions{DryRun: dryRun})
	check(t, err)
	check(t, c.pods.Bind(t.Context(), &corev1.Binding{ObjectMeta: named("a"), Target: corev1.ObjectReference{Name: "node"}}, metav1.CreateOptions{DryRun: dryRun}))
	check(t, c.pods.Delete(t.Context(), "a", metav1.DeleteOptions{DryRun: dryRun}))

	list, err := c.pods.List(t.Context(), metav1.ListOptions{})
	if check(t, err); list.ResourceVersion != before.ResourceVersion {
		t.Errorf("the cluster went from version %s to %s", before.ResourceVersion, list.ResourceVersion)
	}
}

// Five random characters collide some ninety times among 50,000 pods.
func TestAGeneratedNameThatIsTakenIsDrawnAgain(t *testing.T) {
	c, pod := newCluster(t), newPod("")
	pod.GenerateName = "web-"
	rand.Seed(1)
	first := c.create(t, pod)
	rand.Seed(1)
	if second := c.get(t, c.create(t, pod).Name); second.Name == first.Name || !strings.HasPrefix(second.Name, "web-") {
		t.Errorf("got the names %s and %s", first.Name, second.Name)
	}
}
