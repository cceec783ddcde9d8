package plugins

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var portTaken = engine.Unschedulable("node(s) didn't have free ports for the requested pod ports")

const (
	everyAddress = "0.0.0.0"
	// someAddress stands for a port that is taken on one address or more.
	someAddress = ""
)

type socket struct {
	address  string
	protocol corev1.Protocol
	port     int32
}

func socketOf(port corev1.ContainerPort) socket {
	return socket{cmp.Or(port.HostIP, everyAddress), cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort}
}

func (s socket) at(address string) socket { return socket{address, s.protocol, s.port} }

// entries lists where a holder of s is counted.
func (s socket) entries() [2]socket { return [2]socket{s, s.at(someAddress)} }

// rivals lists the entries that keep a pod from having s.
func (s socket) rivals() []socket {
	if s.address == everyAddress {
		return []socket{s.at(someAddress)}
	}
	return []socket{s, s.at(everyAddress)}
}

// nodePorts rejects nodes where a host port of the pod is taken.
type nodePorts struct {
	// holders counts by node, and has no zeros or empty maps.
	holders map[socket]map[cluster.NodeID]int
	// taken holds the entries of holders that stand in the current pod's way.
	taken []map[cluster.NodeID]int
}

func newNodePorts(c *cluster.Cluster) engine.Plugin {
	p := &nodePorts{holders: map[socket]map[cluster.NodeID]int{}}
	c.Observe(p)
	return p
}

func (*nodePorts) Name() string { return NodePorts }

func (p *nodePorts) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	p.taken = p.taken[:0]
	for _, port := range pod.HostPorts {
		for _, rival := range socketOf(port).rivals() {
			if nodes := p.holders[rival]; nodes != nil {
				p.taken = append(p.taken, nodes)
			}
		}
	}
	return nil, skipUnless(len(pod.HostPorts) > 0)
}

func (p *nodePorts) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for _, holders := range p.taken {
		for i, node := range batch.Nodes {
			if holders[node] > 0 {
				batch.Reject(i, portTaken)
			}
		}
	}
}

func (p *nodePorts) PodPlaced(pod *cluster.Pod)  { p.count(pod, +1) }
func (p *nodePorts) PodRemoved(pod *cluster.Pod) { p.count(pod, -1) }
func (*nodePorts) NodeJoined(cluster.NodeID)     {}
func (*nodePorts) NodeLeaving(cluster.NodeID)    {}

func (p *nodePorts) count(pod *cluster.Pod, change int) {
	for _, port := range pod.HostPorts {
		for _, entry := range socketOf(port).entries() {
			nodes := p.holders[entry]
			if nodes == nil {
				nodes = map[cluster.NodeID]int{}
				p.holders[entry] = nodes
			}
			if nodes[pod.Node] += change; nodes[pod.Node] == 0 {
				delete(nodes, pod.Node)
			}
			if len(nodes) == 0 {
				delete(p.holders, entry)
			}
		}
	}
}

func (*nodePorts) WakesOn() engine.EventKind { return engine.NodeAdded | engine.PodRemoved }

func (*nodePorts) Helps(pod *cluster.Pod, event engine.Event) bool {
	if event.Kind == engine.NodeAdded {
		return true
	}
	for _, freed := range event.OldPod.HostPorts {
		entries := socketOf(freed).entries()
		wasInTheWay := func(rival socket) bool { return slices.Contains(entries[:], rival) }
		for _, wanted := range pod.HostPorts {
			if slices.ContainsFunc(socketOf(wanted).rivals(), wasInTheWay) {
				return true
			}
		}
	}
	return false
}
