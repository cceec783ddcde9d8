package volumes

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var unboundImmediate = engine.Unresolvable("pod has unbound immediate PersistentVolumeClaims")

// obstacles is a set of reasons why a node cannot serve a pod's claims.
type obstacles uint8

const (
	volumeOutOfReach obstacles = 1 << iota
	nothingToBind
	tooLittleStorage
	volumeMissing
)

// statusOf is indexed by obstacles.
var statusOf = func() (statuses [2 * volumeMissing]*engine.Status) {
	for set := 1; set < len(statuses); set++ {
		var reasons []string
		for bit, reason := range []string{
			"node(s) didn't match PersistentVolume's node affinity",
			"node(s) didn't find available persistent volumes to bind",
			"node(s) did not have enough free storage",
			"node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",
		} {
			if set&(1<<bit) != 0 {
				reasons = append(reasons, reason)
			}
		}
		statuses[set] = engine.Unresolvable(reasons...)
	}
	return statuses
}()

// binding places a pod where its claims have, or can get, volumes.
type binding struct {
	storage
	*reservations
	drivers    *cluster.Table[*storagev1.CSIDriver]
	csiNodes   *cluster.Table[*storagev1.CSINode]
	supply     *supply
	capacities *capacities

	// For the pod in its cycle.
	bound   []*offer  // nil for a volume that does not exist
	demands []*demand // smallest first
	matches []*offer  // for each demand on the node last judged; nil to provision
}

// NewBinding returns the maker of the plugin VolumeBinding. With a nil writer it binds no volume.
func NewBinding(args configv1.VolumeBindingArgs, writer Writer) func(*cluster.Cluster) engine.Plugin {
	return func(c *cluster.Cluster) engine.Plugin {
		s := storageOf(c)
		return &binding{
			storage:      s,
			reservations: newReservations(s, args, writer),
			drivers:      cluster.TableOf[*storagev1.CSIDriver](c),
			csiNodes:     cluster.TableOf[*storagev1.CSINode](c),
			supply:       newSupply(s),
			capacities:   newCapacities(c),
		}
	}
}

func (*binding) Name() string { return "VolumeBinding" }

func (p *binding) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	return nil, p.prepare(pod.Namespace, pod.Name, pod.UID, pod.Volumes)
}

func (p *binding) prepare(namespace, pod string, uid types.UID, volumes []corev1.Volume) *engine.Status {
	var claims []*corev1.PersistentVolumeClaim
	for i := range volumes {
		name, ephemeral := claimName(pod, &volumes[i]), volumes[i].Ephemeral != nil
		if name == "" {
			continue
		}
		claim, ok := p.claims.Get(namespace, name)
		switch {
		case !ok && ephemeral:
			return engine.Unresolvable(fmt.Sprintf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", name))
		case !ok:
			return engine.Unresolvable(notFound("persistentvolumeclaim", name))
		case claim.Status.Phase == corev1.ClaimLost:
			return engine.Unresolvable(fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", name, claim.Spec.VolumeName))
		case claim.DeletionTimestamp != nil:
			return engine.Unresolvable(fmt.Sprintf("persistentvolumeclaim %q is being deleted", name))
		case ephemeral:
			if err := checkOwner(claim, pod, uid); err != nil {
				return engine.Unresolvable(err.Error())
			}
		}
		if !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		}
	}
	if len(claims) == 0 {
		return engine.Skip()
	}
	return p.classify(claims)
}

func (p *binding) classify(claims []*corev1.PersistentVolumeClaim) *engine.Status {
	p.bound, p.demands = p.bound[:0], p.demands[:0]
	for _, claim := range claims {
		if isBound(claim) {
			var o *offer
			if volume, ok := p.volumes.Get("", claim.Spec.VolumeName); ok {
				o = boundOfferOf(volume)
			}
			p.bound = append(p.bound, o)
			continue
		}
		class, ok := p.classes.Get("", classOfClaim(claim))
		if !ok || !waitsForConsumer(class) || claim.Spec.VolumeName != "" {
			return unboundImmediate
		}
		d, err := p.demandOf(claim, class)
		if err != nil {
			return engine.Error(err)
		}
		p.demands = append(p.demands, d)
	}
	// The first claim that cannot be provisioned gives the reason, and pinned ones are asked first.
	slices.SortStableFunc(p.demands, func(a, b *demand) int { return cmp.Compare(a.rank(), b.rank()) })
	return nil
}

func (d *demand) rank() int64 {
	if d.pinned {
		return -1
	}
	return d.size
}

func (p *binding) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i, node := range batch.Nodes {
		if found := p.judge(p.cluster.Node(node)); found != 0 {
			batch.Reject(i, statusOf[found])
		}
	}
}

func (p *binding) judge(node *corev1.Node) obstacles {
	return p.judgeBound(node) | p.judgeDemands(node)
}

func (p *binding) judgeBound(node *corev1.Node) obstacles {
	for _, o := range p.bound {
		if o == nil {
			return volumeMissing
		}
		if !p.seenFrom(node, o).reaches(node) {
			return volumeOutOfReach
		}
	}
	return 0
}

func (p *binding) judgeDemands(node *corev1.Node) obstacles {
	if slices.ContainsFunc(p.demands, func(d *demand) bool { return d.pinned && d.selectedNode != node.Name }) {
		return nothingToBind
	}
	p.matches = p.matches[:0]
	for _, d := range p.demands {
		match := d.match(p.supply, node, p.matches)
		p.matches = append(p.matches, match)
		switch {
		case match != nil:
		case !canProvision(d.class, node):
			return nothingToBind
		case d.metered && !p.capacities.suffice(d, node):
			return tooLittleStorage
		}
	}
	return 0
}

// Reserve repeats the match for the chosen node, which spares Filter from recording one for each.
func (p *binding) Reserve(b *engine.Binding) *engine.Status {
	status := p.prepare(b.Pod.Namespace, b.Pod.Name, b.Pod.UID, b.Pod.Spec.Volumes)
	if status == engine.Skip() || status == nil && len(p.demands) == 0 {
		return nil
	}
	if status != nil {
		return status
	}
	node, _ := p.cluster.Lookup(b.Node)
	if found := p.judge(p.cluster.Node(node)); found != 0 {
		return statusOf[found]
	}
	p.reserve(b, p.demands, p.matches)
	return nil
}
