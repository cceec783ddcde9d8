package profile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Allocatable is what each node of the pool offers to pods, with any IndexPlaceholder still in the names.
func (p *Pool) Allocatable() corev1.ResourceList {
	resources := maps.Clone(p.Resources)
	resources[corev1.ResourcePods] = *resource.NewQuantity(int64(p.MaxPods), resource.DecimalSI)
	return resources
}

// NodeName is the i-th of Names, or else padded so that names sort in the order of the nodes.
func (p *Pool) NodeName(i int) string {
	if i < len(p.Names) {
		return p.Names[i]
	}
	return fmt.Sprintf("%s-%05d", p.Name, i)
}

// original is the number of the node that the i-th is, or is a copy of.
func (p *Pool) original(i int) int {
	if p.tiled {
		return i % p.Nodes
	}
	return i
}

// Zone is that of the i-th node, or empty. Nodes take the zones in turn.
func (p *Pool) Zone(i int) string {
	if len(p.Zones) > 0 {
		return p.Zones[p.original(i)%len(p.Zones)]
	}
	if _, given := p.NodeLabels[corev1.LabelTopologyZone]; given {
		return p.nodeLabel(corev1.LabelTopologyZone, i)
	}
	return ""
}

// ZoneNames lists each of the pool's zones once.
func (p *Pool) ZoneNames() []string {
	if len(p.Zones) > 0 {
		return p.Zones
	}
	return slices.Compact(slices.Sorted(slices.Values(p.NodeLabels[corev1.LabelTopologyZone])))
}

// Varies says whether the pool's nodes may differ in this label.
func (p *Pool) Varies(label string) bool {
	if label == corev1.LabelHostname || label == corev1.LabelTopologyZone && len(p.Zones) > 1 || p.NodeLabels[label] != nil {
		return true
	}
	for key := range p.Labels {
		if strings.Contains(key, IndexPlaceholder) {
			return true
		}
	}
	return strings.Contains(p.Labels[label], IndexPlaceholder)
}

// Node makes the pool's i-th node.
func (p *Pool) Node(i int) *corev1.Node {
	allocatable := corev1.ResourceList{}
	for name, amount := range p.Allocatable() {
		allocatable[corev1.ResourceName(forNode(string(name), i))] = amount
	}
	return &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: p.NodeName(i), Labels: p.labelsOf(i)},
		Spec:       corev1.NodeSpec{Unschedulable: p.Cordoned, Taints: append([]corev1.Taint(nil), p.Taints...)},
		Status: corev1.NodeStatus{
			Capacity:    maps.Clone(allocatable),
			Allocatable: allocatable,
			Images:      slices.Concat(p.commonImages, p.ownImages[p.original(i)]),
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"}},
		},
	}
}

func (p *Pool) labelsOf(i int) map[string]string {
	labels := map[string]string{
		corev1.LabelHostname:   p.NodeName(i),
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: "amd64",
		PoolLabel:              p.Name,
	}
	for _, key := range p.WithoutLabels {
		delete(labels, key)
	}
	if len(p.Zones) > 0 {
		labels[corev1.LabelTopologyZone] = p.Zone(i)
	}
	for key, value := range p.Labels {
		labels[forNode(key, i)] = forNode(value, i)
	}
	for key := range p.NodeLabels {
		labels[key] = p.nodeLabel(key, i)
	}
	return labels
}

// nodeLabel gives a copy its own name where the original has one of its own, or else the two would count as one host.
func (p *Pool) nodeLabel(key string, i int) string {
	original := p.original(i)
	value, hostnames := p.NodeLabels[key][original], p.NodeLabels[corev1.LabelHostname]
	if i != original && (value == p.NodeName(original) || hostnames != nil && value == hostnames[original]) {
		return p.NodeName(i)
	}
	return value
}

func forNode(text string, i int) string {
	if !strings.Contains(text, IndexPlaceholder) {
		return text
	}
	return strings.ReplaceAll(text, IndexPlaceholder, strconv.Itoa(i))
}

// CSINode tells the scheduler the volume limits of the pool's i-th node.
func (p *Pool) CSINode(i int) *storagev1.CSINode {
	node := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: p.NodeName(i)}}
	for _, driver := range slices.Sorted(maps.Keys(p.VolumeLimits)) {
		entry := storagev1.CSINodeDriver{Name: driver, NodeID: node.Name, Allocatable: &storagev1.VolumeNodeResources{Count: new(p.VolumeLimits[driver])}}
		if p.Zone(i) != "" {
			entry.TopologyKeys = []string{corev1.LabelTopologyZone}
		}
		node.Spec.Drivers = append(node.Spec.Drivers, entry)
	}
	return node
}
