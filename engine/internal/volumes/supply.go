package volumes

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// offer is a PersistentVolume, made ready for matching.
type offer struct {
	*corev1.PersistentVolume
	size     int64
	affinity *nodeaffinity.LazyErrorNodeSelector // nil if every node will do
	// migrated is a bound in-tree volume as the nodes that have migrated its plugin see it, if that differs.
	migrated *offer
	plugin   string
}

func offerOf(volume *corev1.PersistentVolume) *offer {
	o := &offer{PersistentVolume: volume, size: volume.Spec.Capacity.Storage().Value()}
	if required := requiredAffinity(volume); required != nil {
		o.affinity = nodeaffinity.NewLazyErrorNodeSelector(required)
	}
	return o
}

func requiredAffinity(volume *corev1.PersistentVolume) *corev1.NodeSelector {
	if volume.Spec.NodeAffinity == nil {
		return nil
	}
	return volume.Spec.NodeAffinity.Required
}

// reaches goes by labels alone: kube-scheduler ignores a volume's matchFields.
func (o *offer) reaches(node *corev1.Node) bool {
	if o.affinity == nil {
		return true
	}
	var nameless corev1.Node
	nameless.Labels = node.Labels
	matches, _ := o.affinity.Match(&nameless) // a malformed term matches nothing
	return matches
}

func smallerFirst(a, b *offer) int {
	return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.Name, b.Name))
}

// supply indexes the volumes that a waiting claim might take, so that a node
// looks only at those near it, and not at every local disk in the cluster.
type supply struct {
	setAside map[types.NamespacedName][]*corev1.PersistentVolume // by claim
	free     map[shelf][]*offer                                  // smallest first
	keys     []string                                            // of all shelves so far
}

// shelf holds the free volumes of a class that may reach the nodes with one
// label. The empty key is for those that no label confines.
type shelf struct{ class, key, value string }

func newSupply(s storage) *supply {
	index := &supply{setAside: map[types.NamespacedName][]*corev1.PersistentVolume{}, free: map[shelf][]*offer{}}
	s.volumes.OnChange(func(old, volume *corev1.PersistentVolume) {
		if old != nil {
			index.remove(old)
		}
		if volume != nil {
			index.add(volume)
		}
	})
	return index
}

func (s *supply) add(volume *corev1.PersistentVolume) {
	if ref := volume.Spec.ClaimRef; ref != nil {
		s.setAside[keyOfRef(ref)] = append(s.setAside[keyOfRef(ref)], volume)
		return
	}
	o := offerOf(volume)
	for _, place := range shelvesOf(volume) {
		if at, listed := slices.BinarySearchFunc(s.free[place], o, smallerFirst); !listed {
			s.free[place] = slices.Insert(s.free[place], at, o)
		}
		if !slices.Contains(s.keys, place.key) {
			s.keys = append(s.keys, place.key)
		}
	}
}

func (s *supply) remove(volume *corev1.PersistentVolume) {
	if ref := volume.Spec.ClaimRef; ref != nil {
		unlist(s.setAside, keyOfRef(ref), volume)
		return
	}
	for _, place := range shelvesOf(volume) {
		s.free[place] = slices.DeleteFunc(s.free[place], func(o *offer) bool { return o.PersistentVolume == volume })
		if len(s.free[place]) == 0 {
			delete(s.free, place)
		}
	}
}

func shelvesOf(volume *corev1.PersistentVolume) (shelves []shelf) {
	class, required := classOfVolume(volume), requiredAffinity(volume)
	if volume.Status.Phase != corev1.VolumeAvailable {
		return nil
	}
	if required == nil {
		return []shelf{{class: class}}
	}
	for _, term := range required.NodeSelectorTerms {
		var narrowest corev1.NodeSelectorRequirement
		for _, r := range term.MatchExpressions {
			if r.Operator == corev1.NodeSelectorOpIn && narrowest.Key != corev1.LabelHostname {
				narrowest = r
			}
		}
		if narrowest.Key == "" {
			return []shelf{{class: class}}
		}
		for _, value := range narrowest.Values {
			shelves = append(shelves, shelf{class, narrowest.Key, value})
		}
	}
	return shelves
}

// smallest returns the smallest free volume of the class that the node reaches and suits accepts, or nil.
func (s *supply) smallest(class string, node *corev1.Node, suits func(*offer) bool) (best *offer) {
	for _, key := range s.keys {
		for _, o := range s.free[shelf{class, key, node.Labels[key]}] {
			if best != nil && smallerFirst(o, best) >= 0 {
				break
			}
			if suits(o) && o.reaches(node) {
				best = o
			}
		}
	}
	return best
}
