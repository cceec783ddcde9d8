package audit

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// demand is what a pod asks of its node. It is shared and read-only.
//
// It is last read as the pod is bound. Until then tolerations can only be added,
// and selectors change only while gates hold the pod back, so whatever
// a scheduler could rightly decide earlier is still right.
type demand struct {
	unchecked Unchecked
	// weighed is the part of requests that the pod's scheduler must find room for.
	requests, weighed amounts
	tolerations       []corev1.Toleration
	nodeSelector      map[string]string
	// nodeTerms and nodeAffinity, its parsed form, are nil if none is required.
	nodeTerms    *corev1.NodeSelector
	nodeAffinity *nodeaffinity.LazyErrorNodeSelector
	gates        []corev1.PodSchedulingGate
	ports        []hostPort

	spread                       []corev1.TopologySpreadConstraint
	podAffinity, podAntiAffinity []corev1.PodAffinityTerm

	disks                        []disk
	claimNames, ephemeralVolumes []string

	priority int32
	preempts bool
}

func demandOf(pod *corev1.Pod, unchecked Unchecked) *demand {
	spec := &pod.Spec
	d := &demand{
		unchecked:    unchecked,
		requests:     amountsOf(resource.PodRequests(pod, resource.PodResourcesOptions{})),
		tolerations:  spec.Tolerations,
		nodeSelector: spec.NodeSelector,
		gates:        spec.SchedulingGates,
		ports:        hostPortsOf(spec),
		spread:       slices.DeleteFunc(spec.TopologySpreadConstraints, isSoft),
		priority:     schedulinghelpers.PodPriority(pod),
		preempts:     spec.PreemptionPolicy == nil || *spec.PreemptionPolicy != corev1.PreemptNever,
	}
	d.requests[corev1.ResourcePods] = 1
	d.weighed = unchecked.weighed(d.requests)
	if spec.Affinity != nil {
		d.readAffinity(spec.Affinity)
	}
	for i := range spec.Volumes {
		d.readVolume(&spec.Volumes[i])
	}
	return d
}

func (d *demand) readAffinity(affinity *corev1.Affinity) {
	if affinity.NodeAffinity != nil {
		d.nodeTerms = affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if d.nodeTerms != nil {
		d.nodeAffinity = nodeaffinity.NewLazyErrorNodeSelector(d.nodeTerms)
	}
	if affinity.PodAffinity != nil {
		d.podAffinity = affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if affinity.PodAntiAffinity != nil {
		d.podAntiAffinity = affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
}

func (d *demand) readVolume(volume *corev1.Volume) {
	if volume.PersistentVolumeClaim != nil {
		d.claimNames = append(d.claimNames, volume.PersistentVolumeClaim.ClaimName)
	}
	if volume.Ephemeral != nil {
		d.ephemeralVolumes = append(d.ephemeralVolumes, volume.Name)
	}
	d.disks = append(d.disks, disksOf(volume)...)
}

// demandCache decodes each distinct spec once: a storm has few, but for the node's name.
type demandCache struct {
	bySpec    map[string]*demand
	scratch   []byte
	unchecked func(schedulerName string) Unchecked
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
	var unchecked Unchecked
	if c.unchecked != nil {
		unchecked = c.unchecked(cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName))
	}
	d := demandOf(&pod, unchecked)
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
