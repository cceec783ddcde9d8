package profile

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// PoolLabel is on every node, with the name of its pool.
const PoolLabel = "podstorm.io/pool"

// IndexPlaceholder stands for a node's or a pod's number, in labels and in the names of resources.
const IndexPlaceholder = "{index}"

// Cluster is what exists before the storm, at the size that the file gives.
type Cluster struct {
	Pools  []Pool      `json:"pools"`
	Placed []Placement `json:"placed,omitempty"`
}

// Size counts the nodes as written.
func (c *Cluster) Size() (nodes int) {
	for i := range c.Pools {
		nodes += c.Pools[i].Nodes
	}
	return nodes
}

// Pool is a group of like nodes.
type Pool struct {
	Name      string              `json:"name"`
	Nodes     int                 `json:"nodes"`
	Resources corev1.ResourceList `json:"resources"`
	MaxPods   int                 `json:"maxPods"`
	// Zones may be empty. Zone gives a node's.
	Zones []string `json:"zones"`
	// Names, if given, are those of the first nodes.
	Names     []string          `json:"names,omitempty"`
	Cordoned  bool              `json:"cordoned,omitzero"`
	Autoscale *Autoscale        `json:"autoscale,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	// NodeLabels has a value for each node as written.
	NodeLabels map[string][]string `json:"nodeLabels,omitempty"`
	// WithoutLabels are those that nodes would otherwise get unasked.
	WithoutLabels []string       `json:"withoutLabels,omitempty"`
	Taints        []corev1.Taint `json:"taints,omitempty"`
	// Images has their sizes. They are on every node, unless ImagesOn has the numbers of the only ones.
	Images   map[string]resource.Quantity `json:"images,omitempty"`
	ImagesOn map[string][]int             `json:"imagesOn,omitempty"`
	// VolumeLimits is how many volumes each CSI driver can attach to a node.
	VolumeLimits map[string]int32 `json:"volumeLimits,omitempty"`

	// tiled says that the profile tells the nodes apart, so that further ones are copies of them in turn.
	tiled bool
	// commonImages are on all nodes, and ownImages only on the node of that number.
	commonImages []corev1.ContainerImage
	ownImages    map[int][]corev1.ContainerImage
}

// Placement is a group of pods that run before the storm. Exactly one of Pods, PerNode and On is set.
type Placement struct {
	Template string `json:"template"`
	Pods     int    `json:"pods,omitzero"`
	PerNode  int    `json:"perNode,omitzero"`
	// On has, for each pod, the number of its node in the one pool named.
	On []int `json:"on,omitempty"`
	// Started ranks the pods of On by age, from 1 for the cluster's oldest. 0 is a pod that has yet to start.
	// With a PerNode of 1, it has a rank for each node of the one pool named.
	Started []int `json:"started,omitempty"`
	// Pools is empty for all of them.
	Pools []string `json:"pools,omitempty"`
	// Position is for problems that only placing the pods can find.
	Position yamldoc.Position `json:"-"`
}
