package registry

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
)

// RemovePods deletes those of the pods that are there, with no grace period.
func (r *Registry) RemovePods(ctx context.Context, names []apiext.PodName, dryRun bool) error {
	options := &metav1.DeleteOptions{GracePeriodSeconds: new(int64)}
	if err := CheckDeleteOptions(options, dryRun); err != nil {
		return err
	}
	items := make([]store.Item, len(names))
	for i, pod := range names {
		items[i].Key = Ref{pods, pod.Namespace, pod.Name}.key()
	}
	return r.DeleteAll(ctx, pods, items, options)
}
