package profile

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

const poolLabel = "podstorm.io/pool"

// Cluster is what exists before the storm, at the size that the file gives.
type Cluster struct {
	Pools  []Pool      `json:"pools"`
	Placed []Placement `json:"placed,omitempty"`
}

// Pool is a group of like nodes.
type Pool struct {
	Name      string              `json:"name"`
	Nodes     int                 `json:"nodes"`
	Resources corev1.ResourceList `json:"resources"`
	MaxPods   int                 `json:"maxPods"`
	Zones     []string            `json:"zones"`
	Labels    map[string]string   `json:"labels,omitempty"`
	Taints    []corev1.Taint      `json:"taints,omitempty"`
	// Images are on every node, with their sizes.
	Images map[string]resource.Quantity `json:"images,omitempty"`
	// VolumeLimits is how many volumes each CSI driver can attach to a node.
	VolumeLimits map[string]int32 `json:"volumeLimits,omitempty"`
}

// Placement is a group of pods that run before the storm. Exactly one of Pods and PerNode is set.
type Placement struct {
	Template string `json:"template"`
	Pods     int    `json:"pods,omitzero"`
	PerNode  int    `json:"perNode,omitzero"`
	// Pools is empty for all of them.
	Pools []string `json:"pools,omitempty"`
	// Position is for problems that only placing the pods can find.
	Position yamldoc.Position `json:"-"`
}

// Allocatable is what each node of the pool offers to pods.
func (p *Pool) Allocatable() corev1.ResourceList {
	resources := maps.Clone(p.Resources)
	resources[corev1.ResourcePods] = *resource.NewQuantity(int64(p.MaxPods), resource.DecimalSI)
	return resources
}

// NodeName is padded so that names sort in the order of the nodes.
func (p *Pool) NodeName(i int) string { return fmt.Sprintf("%s-%05d", p.Name, i) }

// Node makes the pool's i-th node. Nodes take the zones in turn.
func (p *Pool) Node(i int) *corev1.Node {
	name := p.NodeName(i)
	labels := map[string]string{
		corev1.LabelHostname:     name,
		corev1.LabelTopologyZone: p.Zones[i%len(p.Zones)],
		corev1.LabelOSStable:     "linux",
		corev1.LabelArchStable:   "amd64",
		poolLabel:                p.Name,
	}
	maps.Copy(labels, p.Labels)
	var images []corev1.ContainerImage
	for _, image := range slices.Sorted(maps.Keys(p.Images)) {
		size := p.Images[image]
		images = append(images, corev1.ContainerImage{Names: []string{image}, SizeBytes: size.Value()})
	}
	return &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       corev1.NodeSpec{Taints: append([]corev1.Taint(nil), p.Taints...)},
		Status: corev1.NodeStatus{
			Capacity:    p.Allocatable(),
			Allocatable: p.Allocatable(),
			Images:      images,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"}},
		},
	}
}

// CSINode tells the scheduler the volume limits of the pool's i-th node.
func (p *Pool) CSINode(i int) *storagev1.CSINode {
	node := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: p.NodeName(i)}}
	for _, driver := range slices.Sorted(maps.Keys(p.VolumeLimits)) {
		node.Spec.Drivers = append(node.Spec.Drivers, storagev1.CSINodeDriver{
			Name: driver, NodeID: node.Name, TopologyKeys: []string{corev1.LabelTopologyZone},
			Allocatable: &storagev1.VolumeNodeResources{Count: new(p.VolumeLimits[driver])},
		})
	}
	return node
}
