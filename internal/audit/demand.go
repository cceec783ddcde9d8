package audit

import (
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// demand is what a pod asks of its node. It is shared and read-only.
//
// It is read as the pod is bound. Until then tolerations can only be added,
// and selectors change only while gates hold the pod back, so whatever
// a scheduler could rightly decide earlier is still right.
type demand struct {
	requests     amounts
	tolerations  []corev1.Toleration
	nodeSelector map[string]string
	// nodeAffinity is nil if none is required.
	nodeAffinity *nodeaffinity.LazyErrorNodeSelector
}

func demandOf(pod *corev1.Pod) *demand {
	d := &demand{
		requests:     amountsOf(resource.PodRequests(pod, resource.PodResourcesOptions{})),
		tolerations:  pod.Spec.Tolerations,
		nodeSelector: pod.Spec.NodeSelector,
		nodeAffinity: requiredNodeAffinity(pod.Spec.Affinity),
	}
	d.requests[corev1.ResourcePods] = 1
	return d
}

// demandCache decodes each distinct spec once: a storm has few, but for the node's name.
type demandCache struct {
	bySpec  map[string]*demand
	scratch []byte
}

// maxCachedSpecs bounds the cache where every pod is different.
const maxCachedSpecs = 4096

func (c *demandCache) of(spec []byte) (*demand, error) {
	if err := c.copyWithoutNodeName(spec); err != nil {
		return nil, err
	}
	if d := c.bySpec[string(c.scratch)]; d != nil {
		return d, nil
	}
	var pod corev1.Pod
	if err := pod.Spec.Unmarshal(c.scratch); err != nil {
		return nil, err
	}
	if len(c.bySpec) == maxCachedSpecs {
		clear(c.bySpec)
	}
	d := demandOf(&pod)
	c.bySpec[string(c.scratch)] = d
	return d, nil
}

func (c *demandCache) copyWithoutNodeName(spec []byte) error {
	c.scratch = c.scratch[:0]
	for len(spec) > 0 {
		number, _, size := protowire.ConsumeField(spec)
		if size < 0 {
			return protowire.ParseError(size)
		}
		if number != nodeNameField[0] {
			c.scratch = append(c.scratch, spec[:size]...)
		}
		spec = spec[size:]
	}
	return nil
}
