package worker

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// volumeWriter serves VolumeBinding. It sends copies, since encoding an object modifies it.
type volumeWriter struct{ api *client }

func (w *volumeWriter) UpdateVolume(ctx context.Context, volume *corev1.PersistentVolume) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := w.api.PersistentVolumes().Update(ctx, volume.DeepCopy(), metav1.UpdateOptions{})
	return err
}

func (w *volumeWriter) UpdateClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := w.api.PersistentVolumeClaims(claim.Namespace).Update(ctx, claim.DeepCopy(), metav1.UpdateOptions{})
	return err
}

func (*volumeWriter) After(delay time.Duration) <-chan time.Time { return time.After(delay) }
