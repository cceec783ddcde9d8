package fakeapi_test

import (
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
)

func jobOf(app string, spec batchv1.JobSpec) *batchv1.Job {
	spec.Template = templateOf(app)
	spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.Job{ObjectMeta: inDefault(app), Spec: spec}
}

// untilJob takes the active, succeeded and failed pods, and the conditions that are true.
func (s *site) untilJob(name, want string) {
	s.t.Helper()
	until(s, want, func() string {
		job, err := s.client.BatchV1().Jobs("default").Get(s.t.Context(), name, metav1.GetOptions{})
		check(s.t, err)
		got := fmt.Sprint(job.Status.Active, job.Status.Succeeded, job.Status.Failed)
		for _, c := range job.Status.Conditions {
			if c.Status == corev1.ConditionTrue {
				got += " " + string(c.Type)
			}
		}
		return got
	})
}

func (s *site) finishOne(app string, phase corev1.PodPhase) (path string) {
	path = "pods/" + s.podsOf(app, "status.phase=Pending")[0].Name
	s.merge(path+"/status", fmt.Sprintf(`{"status":{"phase":%q}}`, phase))
	return path
}

func TestAJobRunsToCompletionOnKubelets(t *testing.T) {
	s := newSite(t, true, 2)
	s.schedule()
	job := jobOf("sum", batchv1.JobSpec{Parallelism: new(int32(4)), Completions: new(int32(30))})
	job.Spec.Template.Annotations = map[string]string{apiext.LifetimeAnnotation: "1ms..20ms"}
	s.add(t, job)
	s.kubectl("", "wait --for=condition=Complete job/sum --timeout=1m")
	s.untilJob("sum", "0 30 0 SuccessCriteriaMet Complete")
	wantEqual(t, len(s.podsOf("sum")), 30)
	s.merge("jobs/sum", `{"spec":{"ttlSecondsAfterFinished":0}}`)
	s.untilPods("sum", 0)
}

func TestAJobCountsEachPodOnce(t *testing.T) {
	s := newSite(t, false, 0)
	s.add(t, jobOf("sum", batchv1.JobSpec{Parallelism: new(int32(2)), Completions: new(int32(3))}))
	s.drop(s.finishOne("sum", corev1.PodSucceeded), metav1.DeletePropagationBackground)
	s.untilJob("sum", "2 1 0")
	s.merge("jobs/sum", `{"spec":{"suspend":true}}`)
	s.untilJob("sum", "0 1 0 Suspended")
	wantEqual(t, len(s.podsOf("sum")), 0)
	s.merge("jobs/sum", `{"spec":{"suspend":false}}`)
	s.finishOne("sum", corev1.PodSucceeded)
	s.restart()
	s.untilJob("sum", "1 2 0")
	s.drop("pods/"+s.podsOf("sum", "status.phase=Pending")[0].Name, metav1.DeletePropagationBackground)
	s.untilJob("sum", "1 2 1")
	s.finishOne("sum", corev1.PodSucceeded)
	s.untilJob("sum", "0 3 1 SuccessCriteriaMet Complete")
}

func TestJobsEnd(t *testing.T) {
	s := newSite(t, false, 0)
	s.add(t, jobOf("frail", batchv1.JobSpec{Parallelism: new(int32(2)), BackoffLimit: new(int32(1))}),
		jobOf("late", batchv1.JobSpec{ActiveDeadlineSeconds: new(int64(2))}),
		jobOf("queue", batchv1.JobSpec{Parallelism: new(int32(2))}), jobOf("dropped", batchv1.JobSpec{}))
	s.finishOne("frail", corev1.PodFailed)
	s.untilJob("frail", "2 0 1")
	s.finishOne("frail", corev1.PodFailed)
	s.untilJob("frail", "0 0 3 FailureTarget Failed")
	s.untilJob("late", "0 0 1 FailureTarget Failed")
	s.finishOne("queue", corev1.PodSucceeded)
	s.untilJob("queue", "1 1 0")
	s.finishOne("queue", corev1.PodFailed)
	s.untilJob("queue", "0 1 1 SuccessCriteriaMet Complete")
	s.drop("jobs/dropped", metav1.DeletePropagationBackground)
	wantEqual(t, len(s.podsOf("dropped")), 0)
}

func TestAJobWithALimitPerIndexGivesUp(t *testing.T) {
	s := newSite(t, false, 1)
	s.add(t, jobOf("sum", batchv1.JobSpec{CompletionMode: new(batchv1.IndexedCompletion), Completions: new(int32(2)), BackoffLimitPerIndex: new(int32(0))}))
	s.untilJob("sum", "1 0 0")
	s.finishOne("sum", corev1.PodFailed)
	s.untilJob("sum", "0 0 1 FailureTarget Failed")
}
