package storm

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
)

func TestAMessageIsAcknowledgedOnlyAfterItsCommit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	server := r.startServer()
	r.consume(server)
	r.toEtcd.Lock()
	r.publish("pods", newPod("a"))
	if notice := <-r.notices; notice.Final || !strings.Contains(notice.Message, "etcd") {
		t.Errorf("got %+v, want a passing notice that names etcd", notice)
	}
	if r.empty() {
		t.Error("the message is gone before its commit")
	}
	r.toEtcd.Unlock()
	r.awaitEmpty()
	r.wantPods(server, 1)
}

func TestWhatOneServerCannotCommitGoesToTheNext(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	fenced, next := r.startServer(), r.startServer()
	stop := r.consume(fenced)
	r.publish("pods", newPod("a"))
	if notice := <-r.notices; notice.Final || !strings.Contains(notice.Message, "taken over") {
		t.Errorf("got %+v, want a passing notice of the takeover", notice)
	}
	stop()
	r.consume(next)
	r.awaitEmpty()
	r.wantPods(next, 1)
}

func TestAStormThatIsSentAgainCreatesOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	r, pods := newRig(t), numberedPods(3*maxMessageObjects)
	server := r.startServer()
	r.consume(server)
	r.publish("pods", pods[:maxMessageObjects+1]...)
	r.awaitEmpty()
	check(t, clientOf(server).Pods("default").Delete(t.Context(), "pod-0", metav1.DeleteOptions{}))
	r.publish("pods", pods...)
	r.publish("pods", pods...)
	r.awaitEmpty()
	r.wantPods(server, len(pods)-1)
}

func TestStormsThatWaitTogetherKeepTheirOrderAndTheirSlots(t *testing.T) {
	t.Parallel()
	r, pending, placed := newRig(t), newPod("pending"), newPod("placed")
	pending.Namespace, placed.Namespace, placed.Spec.NodeName = "team", "team", "node"
	r.publish("namespaces", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}})
	r.publish("placed", placed)
	r.publish("pods", pending)
	server, before := r.startServer(), time.Now()
	r.consume(server)
	r.awaitEmpty()

	pods := r.wantPods(server, 2)
	received := apiext.ParseStamps(pods[0].Annotations[apiext.StampsAnnotation]).Received
	if received < before.UnixMicro() || received > time.Now().UnixMicro() || len(pods[1].Annotations) > 0 {
		t.Errorf("want only the pending pod stamped, after %d: got %d and %v", before.UnixMicro(), received, pods[1].Annotations)
	}
}

func TestRefusalsAreReportedAndBlockNothing(t *testing.T) {
	t.Parallel()
	r, homeless := newRig(t), newPod("b")
	homeless.Namespace = "absent"
	server := r.startServer()
	r.consume(server)
	check(t, r.stream.send("pods", []byte("not a message")))
	r.publish("pods", newPod("Invalid"), newPod("a"), homeless)
	for _, want := range []string{"cannot be read", `"Invalid" is invalid`, `storm pods, slot 2: namespaces "absent" not found`} {
		if notice := <-r.notices; !notice.Final || !strings.Contains(notice.Message, want) {
			t.Errorf("got %+v, want a final notice with %q", notice, want)
		}
	}
	r.awaitEmpty()
	r.wantPods(server, 1)
}

func TestLargeObjectsAreSpreadOverMessages(t *testing.T) {
	t.Parallel()
	r, pods := newRig(t), numberedPods(3)
	for _, pod := range pods {
		pod.(*corev1.Pod).Spec.Containers[0].Args = []string{strings.Repeat("x", 600<<10)}
	}
	server := r.startServer()
	r.consume(server)
	r.publish("pods", pods...)
	r.awaitEmpty()
	r.wantPods(server, len(pods))
}

func TestANameMustFitInASubject(t *testing.T) {
	for _, name := range []string{"", "a.b", "*", "a b"} {
		if err := new(Stream).Publish(name, slices.All([]Object{})); err == nil {
			t.Errorf("%q was taken as a storm's name", name)
		}
	}
}

func TestClaimsAreBoundBeforeTheirStormIsAcknowledged(t *testing.T) {
	t.Parallel()
	r, claims := newRig(t), make([]Object, 2000)
	server := r.startServer()
	for i := range claims {
		claims[i] = &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "claim-"},
			Spec: corev1.PersistentVolumeClaimSpec{
				StorageClassName: new("disk"), AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
			},
		}
	}
	r.publish("claims", claims...)
	// With the class last, all the binding is left for after the last commit.
	r.publish("classes", &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Provisioner: "disk"})
	r.consume(server)
	r.awaitEmpty()
	list, err := clientOf(server).PersistentVolumeClaims("").List(t.Context(), metav1.ListOptions{})
	check(t, err)
	bound := slices.DeleteFunc(list.Items, func(claim corev1.PersistentVolumeClaim) bool { return claim.Status.Phase != corev1.ClaimBound })
	if len(bound) != len(claims) {
		t.Errorf("%d of %d claims are bound", len(bound), len(claims))
	}
}
