package foreign

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/protofield"
)

// realPods leaves it to the server to keep the storm out.
func (c *Cluster) realPods() apiwatch.Collection {
	return c.labelled(pods, isolate.Label+"!="+c.run.ID)
}

// watchForIntruders breaks the cell at the first real pod that is given one of its nodes.
func (c *Cluster) watchForIntruders(ctx context.Context) error {
	version, err := c.checkNoIntruder(ctx)
	if err != nil {
		return err
	}
	return c.follow(ctx, c.realPods(), version, func(_ watch.EventType, pod []byte) error { return c.checkRealPod(pod) })
}

// checkNoIntruder returns the version at which there was none.
func (c *Cluster) checkNoIntruder(ctx context.Context) (version string, err error) {
	others, version, err := c.realPods().List(ctx)
	for _, pod := range others {
		if err := c.checkRealPod(pod); err != nil {
			return "", err
		}
	}
	return version, err
}

func (c *Cluster) checkRealPod(pod []byte) error {
	node, deed := protofield.PodNode.Bytes(pod), "put on"
	if len(node) == 0 {
		node, deed = protofield.PodNomination.Bytes(pod), "nominated to"
	}
	if c.planned[string(node)] == nil || isFinished(corev1.PodPhase(protofield.PodPhase.Bytes(pod))) {
		return nil
	}
	return fmt.Errorf("the pod %s/%s, which is not the run's, was %s the synthetic node %s: delete it, and %s",
		protofield.Namespace.Bytes(pod), protofield.Name.Bytes(pod), deed, node, affinityCure)
}

func isFinished(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
