package runner

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/sweep"
)

func tolerantPod(name, node string) *corev1.Pod {
	pod := podFor(name, node)
	pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return pod
}

func TestRealPodsThatTolerateEveryTaint(t *testing.T) {
	cluster := realstack.StartStock(t)
	addBystanders(t, cluster)
	ctx, pods := t.Context(), cluster.Client.CoreV1().Pods("default")
	create := func(pod *corev1.Pod) {
		_, err := pods.Create(ctx, pod, metav1.CreateOptions{})
		must(t, err)
	}

	for deed, node := range map[string]string{"put on": "node-00001", "nominated to": ""} {
		t.Run("the storm stops when one is "+deed+" a synthetic node", func(t *testing.T) {
			overrides := smallBasic()
			overrides.Rates = []sweep.Rate{4}
			folder, err := runAgainst(t, cluster.Kubeconfig, "basic", overrides, func(*topology) {
				if create(tolerantPod("intruder", node)); node == "" {
					_, err := pods.Patch(ctx, "intruder", types.MergePatchType, []byte(`{"status": {"nominatedNodeName": "node-00001"}}`), metav1.PatchOptions{}, "status")
					must(t, err)
				}
				// No list at the end would find it.
				must(t, pods.Delete(ctx, "intruder", *metav1.NewDeleteOptions(0)))
			})
			must(t, err)
			cell := folder.Cells[0]
			if wantInvalid(t, cell, "default/intruder, which is not the run's, was "+deed+" the synthetic node node-00001"); cell.Pods.Bound == 60 {
				t.Errorf("the storm went on: %+v", cell.Pods)
			}
		})
	}

	t.Run("no pod of the run outranks one", func(t *testing.T) {
		_, err := runAgainst(t, cluster.Kubeconfig, "testdata/intrusive.yaml", profile.Overrides{}, func(*topology) {
			// The placed pods have fallen as far as the storm's class, which had 1000.
			ours, err := cluster.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: "podstorm.io/run"})
			if must(t, err); len(ours.Items) == 0 || *ours.Items[0].Spec.Priority != 10-1000 {
				t.Errorf("the run has the pods %v", ours.Items)
			}
		})
		must(t, err)
	})

	t.Run("what would make more of them is refused", func(t *testing.T) {
		create(tolerantPod("bare", "real"))
		for name, kind := range map[string]string{"web-1": "ReplicaSet", "web-2": "ReplicaSet", "static": "Node"} {
			pod := tolerantPod(name, "real")
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: kind, Name: "web", UID: types.UID(kind), Controller: new(true)}}
			create(pod)
		}
		cron := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: "backup"}, Spec: batchv1.CronJobSpec{Schedule: "@daily"}}
		spec := tolerantPod("", "").Spec
		spec.RestartPolicy = corev1.RestartPolicyNever
		cron.Spec.JobTemplate.Spec.Template.Spec = spec
		_, err := cluster.Client.BatchV1().CronJobs("default").Create(ctx, cron, metav1.CreateOptions{})
		must(t, err)
		_, err = runAgainst(t, cluster.Kubeconfig, "basic", smallBasic(), nil)
		wantError(t, err, "(2 reasons)", "CronJob default/backup tolerates", "ReplicaSet web would make more", "DoesNotExist")
	})
}
