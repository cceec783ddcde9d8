package registry

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/protofield"
)

// A small transaction costs nearly as much as a full one, so some writes wait for others to share it.
const longestPatience = 20 * time.Millisecond

type unhurriedKey struct{}

// Unhurried marks the request of a client that goes on working while any number of its bindings are open.
// For any other, a slower answer could mean a lower rate.
func Unhurried(ctx context.Context) context.Context {
	return context.WithValue(ctx, unhurriedKey{}, true)
}

var creation = protofield.In[corev1.Pod]("metadata.creationTimestamp")

// bindingPatience is at most a hundredth of the time that the pod has waited already, so its latency stays true to that.
func (r *Registry) bindingPatience(ctx context.Context, bindings []corev1.Binding) time.Duration {
	if len(bindings) != 1 || ctx.Value(unhurriedKey{}) == nil {
		return 0
	}
	var created metav1.Time
	pod := r.store.Get(Ref{r.pods, bindings[0].Namespace, bindings[0].Name}.key())
	if created.Unmarshal(creation.Bytes(pod)) != nil || created.IsZero() {
		return 0
	}
	return patienceAfter(time.Since(created.Time))
}

// patienceAfter allows for the age being counted from a whole second, and for timers that are a millisecond late.
func patienceAfter(age time.Duration) time.Duration {
	return min(max(0, (age-time.Second)/100-time.Millisecond), longestPatience)
}
