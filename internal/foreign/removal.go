package foreign

import (
	"context"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Remove deletes some of the cell's pods with no grace period, a request each. It comes after Follow.
func (c *Cluster) Remove(ctx context.Context, names []apiext.PodName) error {
	return each(ctx, names, func(ctx context.Context, pod apiext.PodName) error {
		c.removed.Store(keyspace.Key(pods.Resource, pod.Namespace, pod.Name), true)
		collection := apiwatch.Collection{Client: c.remover, Resource: pods, Namespace: pod.Namespace}
		return unlessNotFound(persist(ctx, func(ctx context.Context) error {
			options := &metav1.DeleteOptions{GracePeriodSeconds: new(int64)}
			return collection.Request(http.MethodDelete).Name(pod.Name).Body(options).MaxRetries(0).Do(ctx).Error()
		}))
	})
}

func (c *Cluster) hasRemoved(key keyspace.ObjectKey) bool {
	_, removed := c.removed.Load(key)
	return removed
}
