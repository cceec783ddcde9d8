package workloads

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

var deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")

// deployments knows pods only from the status of ReplicaSets.
type deployments struct {
	reconcile.Agenda
	store                   *store.Store
	registry                *registry.Registry
	deploymentFeed, setFeed *reconcile.Feed
	sets                    map[family]map[keyspace.ObjectKey][]byte
}

// family is the ReplicaSets of one controller, or those of none.
type family struct {
	namespace  string
	controller types.UID
}

// NewDeployments returns the controller of Deployments.
func NewDeployments(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &deployments{
		store: s, registry: r, sets: map[family]map[keyspace.ObjectKey][]byte{},
		deploymentFeed: reconcile.NewFeed(s, "deployments"), setFeed: reconcile.NewFeed(s, "replicasets"),
	}
}

func (d *deployments) Feeds() []*reconcile.Feed {
	return []*reconcile.Feed{d.deploymentFeed, d.setFeed}
}

func (d *deployments) Plan(now time.Time) ([][]registry.Write, error) {
	err := d.deploymentFeed.Drain(func(c reconcile.Change) error {
		d.Add(c.Key)
		return nil
	})
	if err == nil {
		err = d.setFeed.Drain(d.setChanged)
	}
	if err != nil {
		return nil, err
	}
	return d.Work(now, d.planDeployment)
}

func (d *deployments) setChanged(c reconcile.Change) error {
	_, namespace, _ := c.Key.Split()
	familyOf := func(set []byte) family {
		reference := stored.Controller(set)
		if reference.Kind() == deploymentKind.Kind {
			d.Add(keyspace.Key("deployments", namespace, reference.Name()))
		}
		return family{namespace, reference.UID()}
	}
	former := familyOf(c.Before)
	if delete(d.sets[former], c.Key); len(d.sets[former]) == 0 {
		delete(d.sets, former)
	}
	if isActedOn(c.After) {
		f := familyOf(c.After)
		if d.sets[f] == nil {
			d.sets[f] = map[keyspace.ObjectKey][]byte{}
		}
		d.sets[f][c.Key] = c.After
	}
	return nil
}

func (d *deployments) planDeployment(key keyspace.ObjectKey, now time.Time) ([][]registry.Write, error) {
	data := d.store.Get(key)
	if !isActedOn(data) {
		return nil, nil
	}
	deployment, err := reconcile.Decode[appsv1.Deployment](data)
	if err != nil {
		return nil, err
	}
	if adopted, err := d.adopt(deployment); len(adopted) > 0 || err != nil {
		return adopted, err
	}
	sets, err := d.setsOf(family{deployment.Namespace, deployment.UID}, labels.Everything())
	if err != nil {
		return nil, err
	}
	before := deployment.DeepCopy()
	r := newRollout(deployment, sets)
	if r.current == nil && !deployment.Spec.Paused {
		if r.current, err = d.newSet(deployment, now); err != nil {
			return nil, err
		}
	}
	// One group, so that no ReplicaSet is scaled on the strength of another's change that was left out.
	writes := r.step()
	d.AddAt(key, r.report(now))
	if !equality.Semantic.DeepEqual(before, deployment) {
		writes = append(writes, registry.Write{Object: deployment})
	}
	if len(writes) == 0 {
		return nil, nil
	}
	return [][]registry.Write{writes}, nil
}

// setsOf returns the oldest revision first.
func (d *deployments) setsOf(f family, selector labels.Selector) (sets []*appsv1.ReplicaSet, err error) {
	for _, data := range d.sets[f] {
		if !selector.Matches(registry.StoredLabels(data)) {
			continue
		}
		set, err := reconcile.Decode[appsv1.ReplicaSet](data)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	slices.SortFunc(sets, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(cmp.Compare(revisionOf(a), revisionOf(b)), cmp.Compare(a.Name, b.Name))
	})
	return sets, nil
}

func revisionOf(set *appsv1.ReplicaSet) int {
	revision, _ := strconv.Atoi(set.Annotations[revisionAnnotation])
	return revision
}

func (d *deployments) adopt(deployment *appsv1.Deployment) (groups [][]registry.Write, err error) {
	orphans, err := d.setsOf(family{namespace: deployment.Namespace}, stored.Selector(deployment.Spec.Selector))
	for _, set := range orphans {
		set.OwnerReferences = append(set.OwnerReferences, *metav1.NewControllerRef(deployment, deploymentKind))
		groups = append(groups, []registry.Write{{Object: set}})
	}
	return groups, err
}

// newSet returns nil for a ReplicaSet that is refused, and says why in the Deployment's status.
func (d *deployments) newSet(deployment *appsv1.Deployment, now time.Time) (*appsv1.ReplicaSet, error) {
	const longestName = 253
	hash, err := hashOf(&deployment.Spec.Template, deployment.Status.CollisionCount)
	if err != nil {
		return nil, err
	}
	name := deployment.Name[:min(len(deployment.Name), longestName-1-len(hash))] + "-" + hash
	if d.store.Get(keyspace.Key("replicasets", deployment.Namespace, name)) != nil {
		deployment.Status.CollisionCount = new(ptr.Deref(deployment.Status.CollisionCount, 0) + 1)
		return d.newSet(deployment, now)
	}
	spec, label := deployment.Spec.DeepCopy(), labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	spec.Template.Labels, spec.Selector.MatchLabels = labels.Merge(spec.Template.Labels, label), labels.Merge(spec.Selector.MatchLabels, label)
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: maps.Clone(spec.Template.Labels)},
		Spec:       appsv1.ReplicaSetSpec{Replicas: new(int32), MinReadySeconds: spec.MinReadySeconds, Selector: spec.Selector, Template: spec.Template},
	}
	if refusal := stored.AdmitDependent(d.registry, set, deployment, deploymentKind); refusal != nil {
		condition(deployment, appsv1.DeploymentProgressing).set(corev1.ConditionFalse, createError, refusal.Error(), now)
		set = nil
	}
	return set, nil
}
