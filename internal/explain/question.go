package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// AsManyAsFit is the number of copies that asks for the most.
const AsManyAsFit = -1

// Question asks whether the pods of some manifests fit a cluster.
type Question struct {
	// Cluster gains the manifests' supporting objects.
	Cluster   *Snapshot
	Manifests *Manifests
	// Config may be nil.
	Config *configv1.KubeSchedulerConfiguration
	// Copies, unless zero, is how many copies of each pod to place together.
	Copies int
}

// Answer has a verdict for each workload, and warnings that bear on all of them.
type Answer struct {
	Verdicts []Verdict
	Warnings []string
}

type inquiry struct {
	Question
	settings     schedconfig.Settings
	gaps         gaps
	classes      []*schedulingv1.PriorityClass
	storageClass string // the default
}

// Answer judges each workload alone. Unless ctx ends, an error is one of the input.
func (q Question) Answer(ctx context.Context) (Answer, error) {
	settings, err := schedconfig.Resolve(q.Config, schedconfig.Host{})
	if err != nil {
		return Answer{}, err
	}
	in := &inquiry{Question: q, settings: settings, gaps: gapsOf(q.Cluster)}
	in.prepareCluster()
	for _, workload := range q.Manifests.workloads {
		in.check(workload)
	}
	if err := q.Manifests.Err(); err != nil {
		return Answer{}, err
	}

	answer := Answer{Warnings: append(settings.Warnings, in.gaps.warnings(q.Manifests)...)}
	var w *world
	for _, workload := range q.Manifests.workloads {
		if w == nil || q.Copies != 0 {
			if w, err = newWorld(q.Cluster, settings); err != nil {
				return Answer{}, err
			}
		}
		verdict, err := in.judge(ctx, w, workload)
		if err != nil {
			return Answer{}, err
		}
		answer.Verdicts = append(answer.Verdicts, verdict)
	}
	return answer, nil
}

func (in *inquiry) prepareCluster() {
	s := in.Cluster
	s.inferPriorityClasses()
	s.apply(in.Manifests.objects)
	in.classes = append(slices.Collect(all[*schedulingv1.PriorityClass](s)), apidefaults.SystemPriorityClasses...)
	in.storageClass = s.defaultStorageClass()
	s.prioritize(in.classes)
	for pod := range all[*corev1.Pod](s) {
		s.addNamespace(pod.Namespace)
	}
	for _, workload := range in.Manifests.workloads {
		s.addNamespace(workload.Namespace)
	}
}

// check reports what would keep the workload's pods from reaching a scheduler.
func (in *inquiry) check(workload *manifest.Workload) {
	pod, _ := workload.Replica(0)
	if workload.Stored == nil {
		pod = workload.Admit(pod, slices.Values(in.classes))
	}
	if name := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName); in.Config != nil && !slices.Contains(in.schedulerNames(), name) {
		workload.TemplateAt.At("spec.schedulerName").Problemf("the configuration has no profile for %q: name one of %s", name, strings.Join(in.schedulerNames(), ", "))
	}
}

func (in *inquiry) schedulerNames() (names []string) {
	for _, profile := range in.settings.Profiles {
		names = append(names, profile.SchedulerName)
	}
	return names
}

// create returns a checked workload's i-th pod as the API server would store it, and makes its claims.
func (in *inquiry) create(w *world, workload *manifest.Workload, i int) *corev1.Pod {
	pod, claims := workload.Replica(i)
	if workload.Stored == nil {
		_ = apidefaults.Priority(pod, slices.Values(in.classes)) // check has reported a refusal
		apidefaults.Pod(pod)
	} else if i == 0 {
		pod.Status.NominatedNodeName = workload.Stored.Status.NominatedNodeName
	}
	// A pending pod of this name is this pod, and the room held for it is this pod's.
	if pending, found := find[*corev1.Pod](in.Cluster, pod.Namespace, pod.Name); found && pending.Spec.NodeName == "" {
		pod.UID = pending.UID
	}
	if in.Config == nil {
		pod.Spec.SchedulerName = corev1.DefaultSchedulerName
	}
	for _, claim := range claims {
		// An ephemeral claim goes with the pod that owned it; a StatefulSet's outlives it.
		_, exists := cluster.TableOf[*corev1.PersistentVolumeClaim](w.cluster).Get(claim.Namespace, claim.Name)
		if ephemeral := len(claim.OwnerReferences) > 0; !exists || ephemeral && (workload.Stored == nil || i > 0) {
			if ephemeral {
				claim.OwnerReferences[0].UID = pod.UID
			}
			admitClaim(claim, in.storageClass)
			w.cluster.SetObject(claim)
		}
	}
	return pod
}

func (in *inquiry) judge(ctx context.Context, w *world, workload *manifest.Workload) (Verdict, error) {
	if owner := workload.Owner(); owner != nil {
		w.cluster.SetObject(owner)
	}
	pod := in.create(w, workload, 0)
	verdict := w.judge(pod)
	verdict.Pod, verdict.Kind = workload.Name, workload.Kind
	verdict.Notes = append(verdict.Notes, in.notes(w, workload, pod, &verdict)...)
	if in.Copies == 0 {
		return verdict, ctx.Err()
	}

	wanted, limit := in.Copies, in.Copies
	if in.Copies == AsManyAsFit {
		wanted, limit = workload.Replicas, MaxCopies
	}
	replicas, err := w.fill(ctx, limit, func(i int) *corev1.Pod { return in.create(w, workload, i) })
	if err != nil {
		return verdict, fmt.Errorf("counting copies of %s: %w", workload.Name, err)
	}
	replicas.Wanted, verdict.Replicas = wanted, replicas
	return verdict, nil
}
