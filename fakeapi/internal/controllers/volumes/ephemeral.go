package volumes

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ephemeralhelpers "k8s.io/component-helpers/storage/ephemeral"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	podVolumes      = protofield.In[corev1.Pod]("spec.volumes")
	volumeName      = protofield.In[corev1.Volume]("name")
	volumeSource    = protofield.In[corev1.Volume]("")
	sourceEphemeral = protofield.In[corev1.VolumeSource]("ephemeral")
)

// ephemeral makes a claim for each generic ephemeral volume. The collector removes it after the pod.
type ephemeral struct {
	reconcile.Agenda
	store              *store.Store
	registry           *registry.Registry
	podFeed, claimFeed *reconcile.Feed
	// wantedBy has the pod for each claim's key.
	wantedBy map[keyspace.ObjectKey]keyspace.ObjectKey
}

// NewEphemeral returns the controller of ephemeral volumes.
func NewEphemeral(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &ephemeral{
		store: s, registry: r, wantedBy: map[keyspace.ObjectKey]keyspace.ObjectKey{},
		podFeed: reconcile.NewSlowFeed(s, "pods"), claimFeed: reconcile.NewFeed(s, claimsResource),
	}
}

func (e *ephemeral) Feeds() []*reconcile.Feed { return []*reconcile.Feed{e.podFeed, e.claimFeed} }

func (e *ephemeral) Plan(now time.Time) ([][]registry.Write, error) {
	if err := e.podFeed.Drain(e.podChanged); err != nil {
		return nil, err
	}
	err := e.claimFeed.Drain(func(c reconcile.Change) error {
		if pod, wanted := e.wantedBy[c.Key]; wanted && c.After == nil {
			e.Add(pod)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e.Work(now, e.planPod)
}

func (e *ephemeral) podChanged(c reconcile.Change) error {
	pod := c.After
	if pod == nil {
		pod = c.Before
	} else if c.Before != nil {
		// A pod's volumes never change.
		return nil
	}
	for volume := range podVolumes.Each(pod) {
		if sourceEphemeral.Bytes(volumeSource.Bytes(volume)) == nil {
			continue
		}
		_, namespace, name := c.Key.Split()
		claim := keyspace.Key(claimsResource, namespace, name+"-"+string(volumeName.Bytes(volume)))
		if delete(e.wantedBy, claim); c.After != nil {
			e.wantedBy[claim] = c.Key
			e.Add(c.Key)
		}
	}
	return nil
}

func (e *ephemeral) planPod(key keyspace.ObjectKey, _ time.Time) (groups [][]registry.Write, err error) {
	pod, err := reconcile.Decode[corev1.Pod](e.store.Get(key))
	if pod == nil || err != nil || pod.DeletionTimestamp != nil {
		return nil, err
	}
	for _, volume := range pod.Spec.Volumes {
		name := ephemeralhelpers.VolumeClaimName(pod, &volume)
		if volume.Ephemeral == nil || e.store.Get(keyspace.Key(claimsResource, pod.Namespace, name)) != nil {
			continue
		}
		template := volume.Ephemeral.VolumeClaimTemplate
		claim := &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: template.Labels, Annotations: template.Annotations}, Spec: template.Spec,
		}
		kind := corev1.SchemeGroupVersion.WithKind("Pod")
		if refusal := stored.AdmitDependent(e.registry, claim, pod, kind); refusal != nil {
			groups = append(groups, stored.Warning(e.registry, pod, kind, "FailedBinding", "ephemeral volume "+volume.Name+": "+refusal.Error())...)
		} else {
			groups = append(groups, []registry.Write{{Object: claim}})
		}
	}
	return groups, nil
}
