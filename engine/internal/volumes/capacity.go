package volumes

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/engine/cluster"
)

// capacities indexes what provisioners say that they can still make, and where.
type capacities struct {
	pools map[shelf][]pool
	keys  []string // of all shelves so far
}

type pool struct {
	object  *storagev1.CSIStorageCapacity
	largest int64
	nodes   labels.Selector
}

func newCapacities(c *cluster.Cluster) *capacities {
	index := &capacities{pools: map[shelf][]pool{}}
	cluster.TableOf[*storagev1.CSIStorageCapacity](c).OnChange(func(old, object *storagev1.CSIStorageCapacity) {
		if old != nil {
			index.remove(old)
		}
		if object != nil {
			index.add(object)
		}
	})
	return index
}

func (c *capacities) add(object *storagev1.CSIStorageCapacity) {
	largest := cmp.Or(object.MaximumVolumeSize, object.Capacity)
	nodes, err := metav1.LabelSelectorAsSelector(object.NodeTopology)
	if largest == nil || err != nil {
		return
	}
	place := shelfOfPool(object)
	c.pools[place] = append(c.pools[place], pool{object, largest.Value(), nodes})
	if !slices.Contains(c.keys, place.key) {
		c.keys = append(c.keys, place.key)
	}
}

func (c *capacities) remove(object *storagev1.CSIStorageCapacity) {
	place := shelfOfPool(object)
	c.pools[place] = slices.DeleteFunc(c.pools[place], func(p pool) bool { return p.object == object })
	if len(c.pools[place]) == 0 {
		delete(c.pools, place)
	}
}

func shelfOfPool(object *storagev1.CSIStorageCapacity) shelf {
	place := shelf{class: object.StorageClassName}
	if topology := object.NodeTopology; topology != nil && len(topology.MatchLabels) > 0 {
		place.key = slices.Min(slices.Collect(maps.Keys(topology.MatchLabels)))
		place.value = topology.MatchLabels[place.key]
	}
	return place
}

func (c *capacities) suffice(d *demand, node *corev1.Node) bool {
	for _, key := range c.keys {
		for _, p := range c.pools[shelf{d.class.Name, key, node.Labels[key]}] {
			if p.largest >= d.size && p.nodes.Matches(labels.Set(node.Labels)) {
				return true
			}
		}
	}
	return false
}
