package topology

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

const (
	host = corev1.LabelHostname
	zone = corev1.LabelTopologyZone
	rack = "rack"
)

// sink takes changes as a Scheduler does.
type sink interface {
	SetNode(*corev1.Node)
	DeleteNode(name string)
	SetPod(*corev1.Pod)
	DeletePod(types.UID)
	SetObject(metav1.Object)
	DeleteObject(metav1.Object)
}

// world is the plain state that the naive twins read. It passes each change on to a sink.
type world struct {
	sink     sink
	nodes    map[string]*corev1.Node
	pods     map[types.UID]*corev1.Pod
	objects  map[string]metav1.Object
	spread   configv1.PodTopologySpreadArgs
	affinity configv1.InterPodAffinityArgs
}

func newWorld() *world {
	return &world{nodes: map[string]*corev1.Node{}, pods: map[types.UID]*corev1.Pod{}, objects: map[string]metav1.Object{}}
}

func objectKey(kind metav1.Object, namespace, name string) string {
	return fmt.Sprintf("%T %s/%s", kind, namespace, name)
}

func find[T metav1.Object](w *world, namespace, name string) (object T, ok bool) {
	object, ok = w.objects[objectKey(object, namespace, name)].(T)
	return object, ok
}

func (w *world) set(object metav1.Object) {
	switch object := object.(type) {
	case *corev1.Node:
		w.nodes[object.Name] = object
		w.sink.SetNode(object)
	case *corev1.Pod:
		w.pods[object.UID] = object
		w.sink.SetPod(object)
	default:
		w.objects[objectKey(object, object.GetNamespace(), object.GetName())] = object
		w.sink.SetObject(object)
	}
}

func (w *world) remove(object metav1.Object) {
	switch object := object.(type) {
	case *corev1.Node:
		delete(w.nodes, object.Name)
		w.sink.DeleteNode(object.Name)
	case *corev1.Pod:
		delete(w.pods, object.UID)
		w.sink.DeletePod(object.UID)
	default:
		delete(w.objects, objectKey(object, object.GetNamespace(), object.GetName()))
		w.sink.DeleteObject(object)
	}
}

func (w *world) nodeNames() []string { return slices.Sorted(maps.Keys(w.nodes)) }

// bareCluster is a sink with no queue, for judging pods without placing them.
type bareCluster struct {
	*cluster.Cluster
	placed map[types.UID]*cluster.Pod
}

func newBareCluster() *bareCluster { return &bareCluster{cluster.New(), map[types.UID]*cluster.Pod{}} }

func (c *bareCluster) SetNode(node *corev1.Node)         { c.Cluster.SetNode(node) }
func (c *bareCluster) DeleteNode(name string)            { c.Cluster.DeleteNode(name) }
func (c *bareCluster) SetObject(object metav1.Object)    { c.Cluster.SetObject(object) }
func (c *bareCluster) DeleteObject(object metav1.Object) { c.Cluster.DeleteObject(object) }

func (c *bareCluster) SetPod(object *corev1.Pod) {
	c.DeletePod(object.UID)
	pod := c.NewPod(object)
	pod.Object, c.placed[pod.UID] = nil, pod
	c.Place(pod, object.Spec.NodeName)
}

func (c *bareCluster) DeletePod(uid types.UID) {
	if pod := c.placed[uid]; pod != nil {
		c.Remove(pod)
		delete(c.placed, uid)
	}
}

func only(plugin engine.Plugin) engine.Profile {
	return engine.Profile{Plugins: []engine.PluginSpec{{New: func(*cluster.Cluster) engine.Plugin { return plugin }}}}
}

// outcome is a verdict by one plugin. A plugin that skips scoring leaves scores empty.
type outcome struct {
	rejected map[string]*engine.Status
	scores   map[string]int64
}

func (o outcome) equal(other outcome) bool {
	return maps.Equal(o.rejected, other.rejected) && maps.Equal(o.scores, other.scores)
}

func (o outcome) String() string {
	return fmt.Sprintf("rejected %v, scores %v", o.rejected, o.scores)
}

func judge(f *engine.Framework, pod *cluster.Pod) (outcome, error) {
	verdict, err := f.Explain(pod)
	o := outcome{verdict.Rejected, map[string]int64{}}
	for node, byPlugin := range verdict.Scores {
		for _, score := range byPlugin {
			o.scores[node] = score
		}
	}
	return o, err
}
