package measure

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	conditionType    = protofield.In[corev1.PodCondition]("type")
	conditionReason  = protofield.In[corev1.PodCondition]("reason")
	conditionMessage = protofield.In[corev1.PodCondition]("message")
)

// WatchPods returns a watch that will see every change to a pod from now on.
func WatchPods(ctx context.Context, api *rest.Config) (*apiwatch.Watch, error) {
	client, err := apiwatch.NewClient(api)
	if err != nil {
		return nil, err
	}
	pods := apiwatch.Collection{Client: client, Resource: corev1.SchemeGroupVersion.WithResource("pods")}
	// The list is only for its version, so it selects a name that no pod can have.
	none := pods
	none.Fields = "metadata.name=-"
	_, version, err := none.List(ctx)
	if err != nil {
		return nil, err
	}
	return pods.Watch(ctx, version)
}

// Observe records a change to a pod that a watch shows at this moment.
func (l *Ledger) Observe(change watch.EventType, pod []byte) {
	at, seen := l.Now(), sight(pod)
	// A pod can be preempted while its binding is under way.
	if change == watch.Deleted && seen.state != bound {
		seen.state, seen.detail = unschedulable, "deleted before it was bound"
	}
	if l.followsStarts && seen.state == bound {
		seen.life = lifeOf(change, pod)
	}
	l.see(seen, at)
}

func sight(pod []byte) sighting {
	s := sighting{namespace: string(protofield.Namespace.Bytes(pod)), name: string(protofield.Name.Bytes(pod)), state: pending}
	if node := protofield.PodNode.Bytes(pod); len(node) > 0 {
		stamps, _ := protofield.Annotations.Lookup(pod, apiext.StampsAnnotation)
		s.state, s.detail, s.stamps = bound, string(node), apiext.ParseStamps(string(stamps))
		return s
	}
	// A pod that has preempted others is still on its way.
	if s.nominated = len(protofield.PodNomination.Bytes(pod)) > 0; s.nominated {
		return s
	}
	for condition := range protofield.PodConditions.Each(pod) {
		reason := string(conditionReason.Bytes(condition))
		waits := reason == corev1.PodReasonUnschedulable || reason == corev1.PodReasonSchedulingGated
		if waits && corev1.PodConditionType(conditionType.Bytes(condition)) == corev1.PodScheduled {
			s.state, s.detail = unschedulable, string(conditionMessage.Bytes(condition))
		}
	}
	return s
}
