package plugins

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// The score rises from 0 at the first of these to its best at the second times the pod's containers.
const (
	negligibleImage = 23 << 20
	vastImage       = 1000 << 20
)

// imageLocality prefers nodes that hold the pod's images. A rare image
// counts for less, or its few nodes would draw every pod that uses it.
type imageLocality struct {
	cluster *cluster.Cluster
	images  map[string]*image
}

type image struct {
	size    int64 // as given by the node that listed it first
	holders map[cluster.NodeID]struct{}
}

func newImageLocality(c *cluster.Cluster) engine.Plugin {
	p := &imageLocality{cluster: c, images: map[string]*image{}}
	c.Observe(p)
	return p
}

func (*imageLocality) Name() string { return ImageLocality }

func (p *imageLocality) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	spec := &pod.Object.Spec
	if len(p.images) == 0 || p.addSizes(spec.InitContainers, nodes, scores)+p.addSizes(spec.Containers, nodes, scores) == 0 {
		return
	}
	ceiling := vastImage * int64(len(spec.InitContainers)+len(spec.Containers))
	for i, size := range scores {
		scores[i] = percent(min(size, ceiling)-negligibleImage, ceiling-negligibleImage)
	}
}

// addSizes returns the number of containers whose image any node holds.
func (p *imageLocality) addSizes(containers []corev1.Container, nodes []cluster.NodeID, sizes []int64) (held int) {
	for i := range containers {
		found := p.images[tagged(containers[i].Image)]
		if found == nil {
			continue
		}
		held++
		spread := float64(len(found.holders)) / float64(len(p.cluster.Order()))
		size := int64(float64(found.size) * spread)
		for j, node := range nodes {
			if _, holds := found.holders[node]; holds {
				sizes[j] += size
			}
		}
	}
	return held
}

// tagged adds the implied tag. A colon before the last slash is a registry's port.
func tagged(name string) string {
	if lastPart := name[strings.LastIndexByte(name, '/')+1:]; strings.Contains(lastPart, ":") {
		return name
	}
	return name + ":latest"
}

func (p *imageLocality) NodeJoined(node cluster.NodeID) {
	for _, listed := range p.cluster.Node(node).Status.Images {
		for _, name := range listed.Names {
			if p.images[name] == nil {
				p.images[name] = &image{size: listed.SizeBytes, holders: map[cluster.NodeID]struct{}{}}
			}
			p.images[name].holders[node] = struct{}{}
		}
	}
}

func (p *imageLocality) NodeLeaving(node cluster.NodeID) {
	for _, listed := range p.cluster.Node(node).Status.Images {
		for _, name := range listed.Names {
			if found := p.images[name]; found != nil {
				if delete(found.holders, node); len(found.holders) == 0 {
					delete(p.images, name)
				}
			}
		}
	}
}

func (*imageLocality) PodPlaced(*cluster.Pod)  {}
func (*imageLocality) PodRemoved(*cluster.Pod) {}
