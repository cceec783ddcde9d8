package workloads

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// daemonSets follows no nodes either while there is no DaemonSet.
type daemonSets struct {
	keeper
	nodeFeed *reconcile.Feed
	// nodes has only their names, labels and taints.
	nodes  map[string]*corev1.Node
	fleets map[types.UID]*fleet
}

// NewDaemonSets returns the controller of DaemonSets.
func NewDaemonSets(s *store.Store, r *registry.Registry) reconcile.Controller {
	d := &daemonSets{keeper: newKeeper(s, r, appsv1.SchemeGroupVersion.WithKind("DaemonSet"), "daemonsets")}
	d.podChanged = func(owner types.UID, m *member, joins bool) {
		if f := d.fleets[owner]; f != nil {
			f.file(m, joins)
		}
	}
	return d
}

func (d *daemonSets) Feeds() []*reconcile.Feed {
	if d.nodeFeed == nil {
		return d.keeper.Feeds()
	}
	return append(d.keeper.Feeds(), d.nodeFeed)
}

func (d *daemonSets) Plan(now time.Time) ([][]registry.Write, error) {
	if err := d.catchUp(now); err != nil || len(d.owners) == 0 {
		d.nodeFeed, d.nodes, d.fleets = nil, nil, nil
		return nil, err
	}
	if d.nodeFeed == nil {
		d.nodeFeed, d.nodes, d.fleets = reconcile.NewFeed(d.store, "nodes"), map[string]*corev1.Node{}, map[types.UID]*fleet{}
	}
	for uid, f := range d.fleets {
		if stored.UID(d.owners[f.key]) != uid {
			delete(d.fleets, uid)
		}
	}
	if err := d.nodeFeed.Drain(d.nodeChanged); err != nil {
		return nil, err
	}
	return d.Work(now, d.planSet)
}

func (d *daemonSets) nodeChanged(c reconcile.Change) error {
	_, _, name := c.Key.Split()
	node, err := reconcile.Decode[corev1.Node](c.After)
	if err != nil {
		return err
	}
	if node != nil {
		node = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: node.Labels}, Spec: corev1.NodeSpec{Taints: node.Spec.Taints}}
	}
	if equality.Semantic.DeepEqual(node, d.nodes[name]) {
		return nil
	}
	if d.nodes[name] = node; node == nil {
		delete(d.nodes, name)
	}
	for _, f := range d.fleets {
		f.unsettled[name] = true
		d.Add(f.key)
	}
	return nil
}

func (d *daemonSets) planSet(key keyspace.ObjectKey, now time.Time) ([][]registry.Write, error) {
	set, err := reconcile.Decode[appsv1.DaemonSet](d.owners[key])
	if set == nil || err != nil {
		return nil, err
	}
	b := d.broodOf(set.UID)
	if released, err := release(b, set, set.Spec.Selector); len(released) > 0 || err != nil {
		return released, err
	}
	hash, err := hashOf(&set.Spec.Template, nil)
	if err != nil {
		return nil, err
	}
	f := d.fleets[set.UID]
	if f == nil || f.hash != hash {
		f = newFleet(key, hash, newDaemonPod(set, hash), b, d.nodes)
		d.fleets[set.UID] = f
	}
	d.AddAt(key, b.warm(set.Spec.MinReadySeconds, now))
	vacant, doomed := f.survey(d.nodes)
	available := max(f.total.ready-int32(len(b.warming)), 0)
	if strategy := set.Spec.UpdateStrategy; strategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		allowed := max(share(ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{}).MaxUnavailable, int(f.total.desired), true), 1)
		doomed = append(doomed, f.toReplace(allowed-int(f.total.desired-available))...)
	}
	groups, err := deleteAll(doomed, nil)
	groups = append(groups, d.create(set, len(vacant), now, func(i int) *corev1.Pod { return f.pod.pinnedTo(vacant[i]) })...)

	before := set.Status
	set.Status = appsv1.DaemonSetStatus{
		ObservedGeneration: set.Generation, DesiredNumberScheduled: f.total.desired, CurrentNumberScheduled: f.total.current,
		NumberMisscheduled: f.total.misscheduled, NumberReady: f.total.ready, UpdatedNumberScheduled: f.total.updated,
		NumberAvailable: available, NumberUnavailable: f.total.desired - available,
	}
	return withStatus(groups, set, before, set.Status), err
}
