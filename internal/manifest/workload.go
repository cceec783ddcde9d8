package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Workload is a manifest that stands for pods.
type Workload struct {
	Kind, Namespace, Name string
	// Replicas is how many pods the manifest asks for at once.
	Replicas int
	// Template is the pod as written: not defaulted, and with no name, status or mark of a controller.
	Template *corev1.Pod
	// Selector is nil for pods and jobs.
	Selector *metav1.LabelSelector
	// Stored is the pod as an API server gave it out, if that is what the manifest holds.
	Stored *corev1.Pod
	// Manifest is the whole document, and TemplateAt the part with the pod's metadata and spec.
	Manifest, TemplateAt yamldoc.Value

	statefulSet *appsv1.StatefulSet
	job         *batchv1.JobSpec
}

var workloadKinds = map[string]struct {
	version, templatePath string
	read                  func(*Workload) (metav1.ObjectMeta, corev1.PodTemplateSpec)
}{
	"Pod":         {"v1", "", (*Workload).readPod},
	"Deployment":  {"apps/v1", "spec.template", (*Workload).readDeployment},
	"ReplicaSet":  {"apps/v1", "spec.template", (*Workload).readReplicaSet},
	"StatefulSet": {"apps/v1", "spec.template", (*Workload).readStatefulSet},
	"Job":         {"batch/v1", "spec.template", (*Workload).readJob},
	"CronJob":     {"batch/v1", "spec.jobTemplate.spec.template", (*Workload).readCronJob},
}

// WorkloadKinds names the kinds that ReadWorkload reads.
func WorkloadKinds() []string { return slices.Sorted(maps.Keys(workloadKinds)) }

// ReadWorkload decodes a manifest. It reports a kind that is no workload, and returns nil.
func ReadWorkload(manifest yamldoc.Value) *Workload {
	kind, known := workloadKinds[Kind(manifest)]
	if !known {
		RefuseKind(manifest, WorkloadKinds())
		return nil
	}
	checkVersion(manifest, kind.version)
	w := &Workload{Kind: Kind(manifest), Replicas: 1, Manifest: manifest, TemplateAt: manifest.At(kind.templatePath)}
	meta, template := kind.read(w)
	w.Namespace = cmp.Or(meta.Namespace, metav1.NamespaceDefault)
	w.Name = cmp.Or(meta.Name, strings.TrimSuffix(meta.GenerateName, "-"))
	w.Template = &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       w.Namespace,
			Labels:          template.Labels,
			Annotations:     template.Annotations,
			OwnerReferences: template.OwnerReferences,
		},
		Spec: template.Spec,
	}
	return w
}

func (w *Workload) readPod() (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	var pod corev1.Pod
	if w.Manifest.Decode(&pod); pod.UID != "" && pod.Spec.Priority != nil {
		w.Stored = &pod
	}
	return pod.ObjectMeta, corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
}

func (w *Workload) readDeployment() (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	var deployment appsv1.Deployment
	w.Manifest.Decode(&deployment)
	w.replicate(deployment.Spec.Replicas, deployment.Spec.Selector)
	return deployment.ObjectMeta, deployment.Spec.Template
}

func (w *Workload) readReplicaSet() (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	var set appsv1.ReplicaSet
	w.Manifest.Decode(&set)
	w.replicate(set.Spec.Replicas, set.Spec.Selector)
	return set.ObjectMeta, set.Spec.Template
}

func (w *Workload) readStatefulSet() (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	set := new(appsv1.StatefulSet)
	w.Manifest.Decode(set)
	w.replicate(set.Spec.Replicas, set.Spec.Selector)
	w.statefulSet = set
	return set.ObjectMeta, set.Spec.Template
}

func (w *Workload) readJob() (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	var job batchv1.Job
	w.Manifest.Decode(&job)
	w.run(&job.Spec)
	return job.ObjectMeta, job.Spec.Template
}

func (w *Workload) readCronJob() (metav1.ObjectMeta, corev1.PodTemplateSpec) {
	var cron batchv1.CronJob
	w.Manifest.Decode(&cron)
	w.run(&cron.Spec.JobTemplate.Spec)
	return cron.ObjectMeta, w.job.Template
}

func (w *Workload) replicate(replicas *int32, selector *metav1.LabelSelector) {
	if w.Selector = selector; replicas != nil {
		w.Replicas = int(*replicas)
	}
}

func (w *Workload) run(job *batchv1.JobSpec) {
	w.job = job
	if w.replicate(job.Parallelism, nil); job.Completions != nil {
		w.Replicas = min(w.Replicas, int(*job.Completions))
	}
}
