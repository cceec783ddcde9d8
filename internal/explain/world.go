package explain

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// world is a snapshot loaded into the engine. Its scheduler places copies, and
// its frameworks explain. They share plugin instances, so that each plugin's
// counters are kept once.
type world struct {
	cluster    *cluster.Cluster
	scheduler  *engine.Scheduler
	frameworks map[string]*engine.Framework
	placed     map[types.NamespacedName]*cluster.Pod
	decisions  decisions
}

// decisions is an Output that carries nothing out: a pod stays assumed on its node.
type decisions struct{ node string }

func (d *decisions) Bind(b *engine.Binding) { d.node = b.Node }
func (*decisions) Report(engine.Failure)    {}
func (*decisions) Evict(*engine.Eviction)   {}

func newWorld(snapshot *Snapshot, settings schedconfig.Settings) (*world, error) {
	w := &world{frameworks: map[string]*engine.Framework{}, placed: map[types.NamespacedName]*cluster.Pod{}}
	profiles := slices.Clone(settings.Profiles)
	for i := range profiles {
		profiles[i].Plugins = w.shared(profiles[i].Plugins)
	}
	now := time.Now()
	var err error
	w.scheduler, err = engine.New(engine.Config{
		Profiles: profiles,
		Now:      func() time.Time { return now },
		Random:   rand.New(rand.NewPCG(1, 1)), // the same question gets the same answer
		Output:   &w.decisions,
	})
	if err != nil {
		return nil, err
	}
	w.cluster = cmp.Or(w.cluster, cluster.New())
	for _, profile := range profiles {
		if w.frameworks[profile.SchedulerName], err = engine.NewFramework(w.cluster, profile); err != nil {
			return nil, err
		}
	}
	w.load(snapshot)
	return w, nil
}

// shared makes each plugin once, however often it is asked for, and learns the scheduler's cluster as it does.
func (w *world) shared(specs []engine.PluginSpec) []engine.PluginSpec {
	specs = slices.Clone(specs)
	for i, spec := range specs {
		instance := sync.OnceValue(func() engine.Plugin { return spec.New(w.cluster) })
		specs[i].New = func(c *cluster.Cluster) engine.Plugin {
			w.cluster = c
			return instance()
		}
	}
	return specs
}

func (w *world) load(snapshot *Snapshot) {
	for _, object := range snapshot.objects {
		switch object := object.(type) {
		case *corev1.Pod:
		case *corev1.Node:
			w.cluster.SetNode(object)
		default:
			w.cluster.SetObject(object)
		}
	}
	for pod := range all[*corev1.Pod](snapshot) {
		switch {
		case finished(pod):
		case pod.Spec.NodeName != "":
			record := w.cluster.NewPod(pod)
			record.Object, w.placed[nameOf(pod)] = nil, record
			w.cluster.Place(record, pod.Spec.NodeName)
		case pod.Status.NominatedNodeName != "" && w.frameworks[pod.Spec.SchedulerName] != nil:
			w.cluster.Nominate(w.cluster.NewPod(pod), pod.Status.NominatedNodeName)
		}
	}
}

// schedule leaves the pod on the node that it returns, or forgets it if none fits.
func (w *world) schedule(ctx context.Context, pod *corev1.Pod) (node string) {
	w.decisions.node = ""
	w.scheduler.SetPod(pod)
	if w.scheduler.Step(ctx); w.decisions.node == "" {
		w.scheduler.DeletePod(pod.UID)
	}
	return w.decisions.node
}

// lift takes the cluster's pod of the same name off its node, since the two
// cannot both exist. It returns that node, if any, and a way to put the pod back.
func (w *world) lift(pod *corev1.Pod) (node string, restore func()) {
	old := w.placed[nameOf(pod)]
	if old == nil || old.Node == cluster.NoNode || pod.GenerateName != "" {
		return "", func() {}
	}
	node = w.cluster.Name(old.Node)
	w.cluster.Remove(old)
	return node, func() { w.cluster.Place(old, node) }
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func madeUpUID(kind string, object metav1.Object) types.UID {
	return types.UID(kind + ":" + nameOf(object).String())
}
