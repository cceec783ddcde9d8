package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podstorm/podstorm/internal/profile"
)

// describeLabels writes each label in the shortest way that gives every node its own value.
func (p *pool) describeLabels() {
	p.Zones, p.Labels, p.NodeLabels = []string{}, map[string]string{}, map[string][]string{}
	for _, key := range []string{corev1.LabelArchStable, corev1.LabelHostname, corev1.LabelOSStable} {
		if _, labelled := p.nodes[0].Labels[key]; !labelled {
			p.WithoutLabels = append(p.WithoutLabels, key)
		}
	}
	for key := range p.nodes[0].Labels {
		values := make([]string, len(p.nodes))
		for i, n := range p.nodes {
			values[i] = n.Labels[key]
		}
		cycle := cycleOf(values)
		switch {
		case key == profile.PoolLabel, key == corev1.LabelHostname && slices.Equal(values, p.Names):
		case key == corev1.LabelOSStable && values[0] == "linux", key == corev1.LabelArchStable && values[0] == "amd64":
		case key == corev1.LabelTopologyZone && cycle != nil && !slices.Contains(cycle, ""):
			p.Zones = cycle
		case len(cycle) == 1 && key != corev1.LabelHostname && key != corev1.LabelTopologyZone && !p.namesItsNode(values[0]):
			p.Labels[key] = values[0]
		default:
			p.NodeLabels[key] = values
		}
	}
}

// namesItsNode spots a label that is the same throughout only because the pool has one node. Its copies need their own.
func (p *pool) namesItsNode(value string) bool {
	return len(p.nodes) == 1 && value != "" && (value == p.Names[0] || value == p.nodes[0].Labels[corev1.LabelHostname])
}

// cycleOf returns the distinct values that the list takes in turn, or nil if it does not.
func cycleOf(values []string) []string {
	period := slices.Index(values[1:], values[0]) + 1
	if period == 0 {
		period = len(values)
	}
	cycle := values[:period]
	if !slices.Equal(values[period:], values[:len(values)-period]) || len(slices.Compact(slices.Sorted(slices.Values(cycle)))) < period {
		return nil
	}
	return cycle
}

func (p *pool) describeImages(bytes map[string]int64) {
	p.Images, p.ImagesOn = map[string]resource.Quantity{}, map[string][]int{}
	for i, n := range p.nodes {
		for _, image := range n.Status.Images {
			for _, name := range image.Names {
				if on := p.ImagesOn[name]; len(on) == 0 || on[len(on)-1] != i {
					p.ImagesOn[name] = append(on, i)
				}
			}
		}
	}
	for name, on := range p.ImagesOn {
		if p.Images[name] = *resource.NewQuantity(bytes[name], resource.BinarySI); len(on) == len(p.nodes) {
			delete(p.ImagesOn, name)
		}
	}
}
