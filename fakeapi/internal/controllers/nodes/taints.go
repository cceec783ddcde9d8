package nodes

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

var nodeTaints = protofield.In[corev1.Node]("spec.taints")

// taints follows no pods while no node has a NoExecute taint.
type taints struct {
	reconcile.Agenda
	store             *store.Store
	nodeFeed, podFeed *reconcile.Feed
	// noExecute has the nodes with such taints.
	noExecute map[string][]corev1.Taint
	residents residents
	// since has, for each pod whose stay is limited, when that began.
	since map[keyspace.ObjectKey]time.Time
}

// NewTaints returns the controller that evicts for NoExecute taints.
func NewTaints(s *store.Store, _ *registry.Registry) reconcile.Controller {
	return &taints{store: s, nodeFeed: reconcile.NewFeed(s, "nodes"), noExecute: map[string][]corev1.Taint{}}
}

func (t *taints) Feeds() []*reconcile.Feed {
	if t.podFeed == nil {
		return []*reconcile.Feed{t.nodeFeed}
	}
	return []*reconcile.Feed{t.nodeFeed, t.podFeed}
}

func (t *taints) Plan(now time.Time) ([][]registry.Write, error) {
	if err := t.nodeFeed.Drain(t.nodeChanged); err != nil {
		return nil, err
	}
	if len(t.noExecute) == 0 {
		t.Agenda, t.podFeed, t.residents, t.since = reconcile.Agenda{}, nil, nil, nil
		return nil, nil
	}
	if t.podFeed == nil {
		t.podFeed, t.residents, t.since = reconcile.NewFeed(t.store, "pods"), residents{}, map[keyspace.ObjectKey]time.Time{}
	}
	err := t.podFeed.Drain(func(c reconcile.Change) error {
		if node := t.residents.follow(c); node == "" {
			delete(t.since, c.Key)
		} else if t.noExecute[node] != nil {
			t.Add(c.Key)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.Work(now, t.planPod)
}

func (t *taints) nodeChanged(c reconcile.Change) error {
	_, _, name := c.Key.Split()
	var found []corev1.Taint
	for data := range nodeTaints.Each(c.After) {
		var taint corev1.Taint
		if err := taint.Unmarshal(data); err != nil {
			return err
		}
		if taint.Effect == corev1.TaintEffectNoExecute {
			found = append(found, taint)
		}
	}
	if slices.EqualFunc(found, t.noExecute[name], func(a, b corev1.Taint) bool { return a.Key == b.Key && a.Value == b.Value }) {
		return nil
	}
	if t.noExecute[name] = found; found == nil {
		delete(t.noExecute, name)
	}
	for pod := range t.residents[name] {
		if t.Add(pod); found == nil {
			delete(t.since, pod)
		}
	}
	return nil
}

func (t *taints) planPod(key keyspace.ObjectKey, now time.Time) ([][]registry.Write, error) {
	data := t.store.Get(key)
	if data == nil || stored.Terminating(data) {
		return nil, nil
	}
	pod, err := reconcile.Decode[corev1.Pod](data)
	if err != nil {
		return nil, err
	}
	stay := toleratedFor(pod.Spec.Tolerations, t.noExecute[pod.Spec.NodeName])
	if stay == forever {
		delete(t.since, key)
		return nil, nil
	}
	if t.since[key].IsZero() {
		t.since[key] = now
	}
	if end := t.since[key].Add(stay); now.Before(end) {
		t.AddAt(key, end)
		return nil, nil
	}
	registry.MarkDisrupted(pod, stored.TaintEviction, "Taint manager: deleting due to NoExecute taint")
	return [][]registry.Write{{{Object: pod, Delete: true}}}, nil
}

const forever = time.Duration(math.MaxInt64)

// toleratedFor is the shortest stay that any of the taints allows. The first toleration that matches a taint decides.
func toleratedFor(tolerations []corev1.Toleration, taints []corev1.Taint) time.Duration {
	const numericOperators = false // they came after Kubernetes 1.34
	stay := forever
	for _, taint := range taints {
		i := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, numericOperators) })
		if i < 0 {
			return 0
		}
		if seconds := tolerations[i].TolerationSeconds; seconds != nil && *seconds < int64(forever/time.Second) {
			stay = min(stay, time.Duration(max(*seconds, 0))*time.Second)
		}
	}
	return stay
}
