package foreign

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/pause"
)

// holdFinalizer keeps an owner that has been deleted.
const holdFinalizer = "podstorm.io/hold"

var ownerKinds = map[string]string{"replicasets": "ReplicaSet", "replicationcontrollers": "ReplicationController", "statefulsets": "StatefulSet"}

func ownerKey(kind, namespace, name string) string { return path.Join(kind, namespace, name) }

func (c *Cluster) populate(ctx context.Context) error {
	if c.facts.Heartbeats {
		c.background.Go(func() { c.keepNodesAlive(c.lifetime) })
	}
	for _, batch := range c.scenario.Batches() {
		resource := resourceOf(batch.Plural)
		if err := each(ctx, batch.Objects, func(ctx context.Context, object apikinds.Object) error { return c.establish(ctx, resource, object) }); err != nil {
			return err
		}
		if resource == namespaces {
			for _, namespace := range batch.Objects {
				c.namespaces = append(c.namespaces, namespace.GetName())
			}
		}
	}
	return c.awaitClaims(ctx)
}

func (c *Cluster) establish(ctx context.Context, resource schema.GroupVersionResource, planned apikinds.Object) error {
	object := planned.DeepCopyObject().(apikinds.Object)
	switch typed := object.(type) {
	case *corev1.Pod:
		return c.createPod(ctx, c.client, typed, nil)
	case *corev1.Node:
		return c.createNode(ctx, typed)
	case *corev1.Namespace:
		return c.createNamespace(ctx, typed)
	}
	if ownerKinds[resource.Resource] != "" {
		return c.createOwner(ctx, resource, object)
	}
	_, err := c.create(ctx, c.all(resource, ""), object, nil)
	return err
}

// createNamespace adds the service account that admission wants of pods, where the server has any.
func (c *Cluster) createNamespace(ctx context.Context, namespace *corev1.Namespace) error {
	if _, err := c.create(ctx, c.all(namespaces, ""), namespace, nil); err != nil {
		return err
	}
	_, err := c.create(ctx, c.all(serviceAccounts, ""), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: isolate.ServiceAccount}}, nil)
	return unlessNotFound(err)
}

// createNode takes off the taint with which admission marks a new node as not ready.
func (c *Cluster) createNode(ctx context.Context, node *corev1.Node) error {
	// A controller manager remembers the last cell's node of this name, and would take an equal time for silence.
	for i := range node.Status.Conditions {
		node.Status.Conditions[i].LastHeartbeatTime = metav1.Now()
	}
	raw, err := c.create(ctx, c.all(nodes, ""), node, nil)
	var stored corev1.Node
	if err == nil {
		err = stored.Unmarshal(raw)
	}
	if err != nil || len(stored.Spec.Taints) == len(node.Spec.Taints) {
		return err
	}
	return c.patch(ctx, nodes, &stored.ObjectMeta, mergePatch{Spec: &patchSpec{Taints: node.Spec.Taints}})
}

// createOwner leaves the owner in deletion where controllers run. They then neither
// create nor delete its pods, while the scheduler and the garbage collector still find it.
func (c *Cluster) createOwner(ctx context.Context, resource schema.GroupVersionResource, owner apikinds.Object) error {
	if c.controllers {
		owner.SetFinalizers([]string{holdFinalizer})
	}
	raw, err := c.create(ctx, c.all(resource, ""), owner, nil)
	var stored header
	if err == nil {
		err = stored.Unmarshal(raw)
	}
	if err != nil {
		return err
	}
	c.owners.Store(ownerKey(ownerKinds[resource.Resource], stored.Namespace, stored.Name), stored.UID)
	if !c.controllers {
		return nil
	}
	return c.delete(ctx, resource, &stored.ObjectMeta)
}

// createPod keeps only the owners that exist, with their true UIDs: a garbage collector would take the pod otherwise.
func (c *Cluster) createPod(ctx context.Context, client rest.Interface, pod *corev1.Pod, done func() bool) error {
	named := pod.OwnerReferences
	pod.OwnerReferences = nil
	for _, reference := range named {
		if uid, exists := c.owners.Load(ownerKey(reference.Kind, pod.Namespace, reference.Name)); exists {
			reference.UID = uid.(types.UID)
			pod.OwnerReferences = append(pod.OwnerReferences, reference)
		}
	}
	_, err := c.create(ctx, apiwatch.Collection{Client: client, Resource: pods}, pod, done)
	return err
}

// needsBinding holds for a claim that a scheduler does not take for bound.
func needsBinding(object apikinds.Object) bool {
	claim, is := object.(*corev1.PersistentVolumeClaim)
	return is && (claim.Spec.VolumeName == "" || !metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted))
}

// awaitClaims gives the volume controller one of its rounds. A profile may have claims that never bind.
func (c *Cluster) awaitClaims(ctx context.Context) error {
	waitsForPod := func(claim *corev1.PersistentVolumeClaim) bool {
		return slices.ContainsFunc(c.scenario.Objects, func(object apikinds.Object) bool {
			class, is := object.(*storagev1.StorageClass)
			return is && class.Name == *claim.Spec.StorageClassName && class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
		})
	}
	unbound := func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Status.Phase != corev1.ClaimBound && needsBinding(claim) && !waitsForPod(claim)
	}
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); {
		ours, err := list[corev1.PersistentVolumeClaim](ctx, c.labelled(claims, c.ours()))
		if err != nil || !slices.ContainsFunc(ours, unbound) {
			return err
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

type (
	mergePatch struct {
		Metadata patchMetadata `json:"metadata"`
		Spec     *patchSpec    `json:"spec,omitempty"`
	}
	patchMetadata struct {
		UID        types.UID `json:"uid"`
		Finalizers []string  `json:"finalizers,omitzero"`
	}
	patchSpec struct {
		Taints    []corev1.Taint    `json:"taints,omitempty"`
		RenewTime *metav1.MicroTime `json:"renewTime,omitempty"`
	}
)

// patch names the UID, so that it fails on another object of the same name.
func (s *Server) patch(ctx context.Context, resource schema.GroupVersionResource, object *metav1.ObjectMeta, patch mergePatch) error {
	patch.Metadata.UID = object.UID
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return persist(ctx, func(ctx context.Context) error {
		request := s.all(resource, object.Namespace).Request(http.MethodPatch).Name(object.Name)
		return request.SetHeader("Content-Type", string(types.MergePatchType)).Body(body).Do(ctx).Error()
	})
}
