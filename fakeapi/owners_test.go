package fakeapi_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// loseInCrash restarts the server as if it had died just after it deleted an object.
func (s *site) loseInCrash(key keyspace.ObjectKey) {
	check(s.t, s.Close())
	client, err := etcd.Access{Endpoints: sharedEtcd}.Connect(s.t.Context())
	check(s.t, err)
	answer, err := client.Delete(s.t.Context(), keyspace.NewPrefix(s.options.EtcdPrefix).Objects()+string(key))
	check(s.t, err)
	wantEqual(s.t, answer.Deleted, 1)
	check(s.t, client.Close())
	s.restart()
}

func podOwnedBy(name, kind string, owners ...metav1.Object) *corev1.Pod {
	pod := newPod(name)
	for _, owner := range owners {
		pod.OwnerReferences = append(pod.OwnerReferences, metav1.OwnerReference{APIVersion: "apps/v1", Kind: kind, Name: owner.GetName(), UID: owner.GetUID()})
	}
	return pod
}

func TestDependentsGoAsThePolicySays(t *testing.T) {
	s := newSite(t, false, 0)
	s.add(t, deploymentOf("web", 2))
	pods := s.podsOf("web")
	s.drop("deployments/web", metav1.DeletePropagationOrphan)
	wantEqual(t, s.has("deployments/web"), false)
	s.add(t, deploymentOf("web", 2))
	wantEqual(t, s.podsOf("web"), pods)

	s.merge("pods/"+pods[0].Name, `{"metadata":{"finalizers":["example.com/hold"]}}`)
	s.drop("deployments/web", metav1.DeletePropagationForeground)
	s.restart()
	wantEqual(t, []int{len(s.podsOf("web")), s.replicaSetCount()}, []int{1, 1})
	wantEqual(t, s.has("deployments/web"), true)
	s.merge("pods/"+pods[0].Name, `{"metadata":{"finalizers":null}}`)
	wantEqual(t, s.has("deployments/web"), false)

	s.add(t, deploymentOf("web", 2), newPod("bare"))
	s.drop("deployments/web", metav1.DeletePropagationBackground)
	s.drop("pods/bare", metav1.DeletePropagationForeground)
	s.wantPods(t, metav1.ListOptions{})
}

func TestADependentGoesWithItsLastOwner(t *testing.T) {
	s, a, b := newSite(t, false, 0), replicaSetOf("a", 0), replicaSetOf("b", 0)
	s.add(t, a, b)
	s.add(t, podOwnedBy("shared", "ReplicaSet", a, b))
	s.drop("replicasets/a", metav1.DeletePropagationBackground)
	wantEqual(t, len(s.get(t, "shared").OwnerReferences), 1)
	s.drop("replicasets/b", metav1.DeletePropagationBackground)
	s.wantPods(t, metav1.ListOptions{})
}

func TestOnlyRealDependentsAreCollectedAfterACrash(t *testing.T) {
	s, inert := newSite(t, false, 0), replicaSetOf("inert", 3)
	inert.Annotations = map[string]string{apiext.InertAnnotation: "true"}
	s.add(t, inert, deploymentOf("web", 2))
	s.add(t, podOwnedBy("of-inert", "ReplicaSet", inert), podOwnedBy("of-nobody", "ReplicaSet", &metav1.ObjectMeta{Name: "copied", UID: uuid.NewUUID()}))
	wantEqual(t, len(s.podsOf("inert")), 0)
	s.drop("replicasets/inert", metav1.DeletePropagationForeground)
	s.loseInCrash(keyspace.Key("deployments", "default", "web"))
	s.wantPods(t, metav1.ListOptions{}, "of-inert", "of-nobody")
	wantEqual(t, s.replicaSetCount(), 0)
}

func TestPodsGoWithTheirNode(t *testing.T) {
	withAndWithoutKubelets(t, 3, func(t *testing.T, s *site) {
		lingering := kubeletPod("lingering", "never")
		lingering.Spec.TerminationGracePeriodSeconds = new(int64(1))
		s.add(t, kubeletPod("a", "node-0"), kubeletPod("b", "node-1"), kubeletPod("c", "node-2"), kubeletPod("lost", "never"), lingering)
		s.drop("pods/lingering", metav1.DeletePropagationBackground)
		until(s, false, func() bool { return s.has("pods/lingering") })
		s.drop("nodes/node-0", metav1.DeletePropagationBackground)
		s.add(t, kubeletPod("late", "node-0"))
		s.wantPods(t, metav1.ListOptions{}, "b", "c", "lost")
		if s.options.Kubelets {
			s.loseInCrash(keyspace.Key("nodes", "", "node-1"))
			s.wantPods(t, metav1.ListOptions{}, "c", "lost")
		}
	})
}

func TestAnEphemeralVolumeHasAClaimForAsLongAsItsPod(t *testing.T) {
	s, pod := newSite(t, false, 1), newPod("web")
	template := &corev1.PersistentVolumeClaimTemplate{Spec: newClaim("", "local", "1Gi").Spec}
	pod.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}}}}
	s.add(t, delayedClass("local"), pod)
	s.drop("persistentvolumeclaims/web-scratch", metav1.DeletePropagationBackground)
	wantEqual(t, metav1.IsControlledBy(s.claim(t, "web-scratch"), pod), true)
	s.schedule()
	until(s, "node-0", func() string { return s.get(t, "web").Spec.NodeName })
	s.drop("pods/web", metav1.DeletePropagationBackground)
	wantEqual(t, s.has("persistentvolumeclaims/web-scratch"), false)
}
