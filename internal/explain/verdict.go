package explain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// Verdict is one pod judged alone against all nodes.
type Verdict struct {
	// Pod is the name in the manifest, whatever its Kind.
	Pod       string `json:"pod"`
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	// Nodes counts all nodes, and Feasible names those that fit, in order of name.
	Nodes    int      `json:"nodes"`
	Feasible []string `json:"feasible"`
	// Scores are weighted, by node and plugin. A lone feasible node is not scored.
	Scores map[string]map[string]int64 `json:"scores,omitempty"`
	// Message is kube-scheduler's, if no node fits.
	Message    string      `json:"message,omitempty"`
	Preemption *Preemption `json:"preemption,omitempty"`
	// Gate says what holds the pod back. The rest is then what an attempt would find.
	Gate     string    `json:"gate,omitempty"`
	Causes   []Cause   `json:"causes,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
	Replicas *Replicas `json:"replicas,omitempty"`

	pools map[string]string // by feasible node
}

// Preemption is a node, and the pods to evict from it as namespace/name.
type Preemption struct {
	Node    string   `json:"node"`
	Victims []string `json:"victims"`
	// Ties are the choices that kube-scheduler would find as good.
	Ties []Preemption `json:"ties,omitempty"`
}

// Fits says that the answer is yes: the pod has a node without preemption, or all the copies wanted have.
func (v *Verdict) Fits() bool {
	if v.Replicas != nil {
		return v.Replicas.Fit >= v.Replicas.Wanted
	}
	return len(v.Feasible) > 0
}

// Judge gives the verdict on each pod, against nodes, pods and supporting objects.
// All are as an API server stores them, and none is changed. Config may be nil.
func Judge(config *configv1.KubeSchedulerConfiguration, objects []apikinds.Object, pods []*corev1.Pod) ([]Verdict, error) {
	settings, err := schedconfig.Resolve(config, schedconfig.Host{})
	if err != nil {
		return nil, err
	}
	var snapshot Snapshot
	for _, object := range objects {
		snapshot.Add(object.DeepCopyObject().(apikinds.Object))
	}
	w, err := newWorld(&snapshot, settings)
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(pods))
	for i, pod := range pods {
		if w.frameworks[pod.Spec.SchedulerName] == nil {
			return nil, fmt.Errorf("pod %s names the scheduler %q, which is no profile of the configuration", nameOf(pod), pod.Spec.SchedulerName)
		}
		verdicts[i] = w.judge(pod)
	}
	return verdicts, nil
}

func (w *world) judge(object *corev1.Pod) Verdict {
	v := Verdict{Pod: object.Name, Namespace: object.Namespace, Kind: "Pod", Nodes: len(w.cluster.Order()), Feasible: []string{}}
	node, restore := w.lift(object)
	defer restore()
	if node != "" {
		v.Notes = append(v.Notes, fmt.Sprintf("%s runs on %s already, and is judged as if it were deleted and created again", nameOf(object), node))
	}
	pod := w.cluster.NewPod(object)
	found, err := w.frameworks[object.Spec.SchedulerName].Explain(pod)
	if err != nil {
		v.Message = err.Error()
		return v
	}
	v.Feasible = append(v.Feasible, found.Feasible...)
	slices.Sort(v.Feasible)
	v.Scores, v.Message, v.Gate = found.Scores, found.Message, found.Gate.String()
	if found.Preemption != nil {
		v.Preemption = new(preemptionOf(*found.Preemption))
	}
	v.Causes, v.pools = w.causes(pod, &found), map[string]string{}
	for _, name := range v.Feasible {
		v.pools[name] = w.poolOf(name)
	}
	return v
}

func preemptionOf(found engine.Preemption) Preemption {
	p := Preemption{Node: found.Node}
	for _, victim := range found.Victims {
		p.Victims = append(p.Victims, victim.Namespace+"/"+victim.Name)
	}
	for _, tie := range found.Ties {
		p.Ties = append(p.Ties, preemptionOf(tie))
	}
	return p
}
