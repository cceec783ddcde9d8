package kubelets

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// node is one that exists, or that pods name.
type node struct {
	key keyspace.ObjectKey
	// stored is nil while the node does not exist.
	stored []byte
	// up says that its kubelet works: the node is Ready, or about to be.
	up   bool
	pods []*pod
	// used is what the admitted pods request.
	used amounts
	// cached is nil until a pod needs it, and again after each change.
	cached *nodeFacts
	// pulls end in this order, and stay until the node lists their images.
	pulls []pull
}

// nodeFacts is what every pod asks of a node.
type nodeFacts struct {
	allocatable amounts
	noExecute   []corev1.Taint
	address     string
}

func (n *node) facts() (*nodeFacts, error) {
	if n.cached == nil {
		var object corev1.Node
		if err := object.Unmarshal(n.stored); err != nil {
			return nil, err
		}
		n.cached = &nodeFacts{
			allocatable: amountsOf(object.Status.Allocatable),
			noExecute:   slices.DeleteFunc(object.Spec.Taints, func(t corev1.Taint) bool { return t.Effect != corev1.TaintEffectNoExecute }),
			address:     addressOf(&object),
		}
	}
	return n.cached, nil
}

func (c *controller) nodeAt(key keyspace.ObjectKey) *node {
	n := c.nodes[key]
	if n == nil {
		n = &node{key: key}
		c.nodes[key] = n
	}
	return n
}

func (c *controller) forgetIfUnused(n *node) {
	if n.stored == nil && len(n.pods) == 0 {
		delete(c.nodes, n.key)
	}
}

var (
	nodeConditions      = protofield.In[corev1.Node]("status.conditions")
	nodeConditionType   = protofield.In[corev1.NodeCondition]("type")
	nodeConditionStatus = protofield.In[corev1.NodeCondition]("status")
)

func (n *node) readiness() (ready, reported bool) {
	for condition := range nodeConditions.Each(n.stored) {
		if string(nodeConditionType.Bytes(condition)) == string(corev1.NodeReady) {
			return string(nodeConditionStatus.Bytes(condition)) == string(corev1.ConditionTrue), true
		}
	}
	return false, false
}

func (c *controller) nodeChanged(change reconcile.Change) error {
	n := c.nodeAt(change.Key)
	defer c.forgetIfUnused(n)
	n.stored, n.cached = change.After, nil
	c.noteImages(n)
	ready, reported := n.readiness()
	if !reported || len(n.pulls) > 0 {
		c.Add(n.key)
	}
	up := n.stored != nil && (ready || !reported)
	if up == n.up {
		return nil
	}
	n.up, n.pulls = up, nil
	slices.SortFunc(n.pods, func(a, b *pod) int { return cmp.Compare(a.arrival, b.arrival) })
	for _, p := range n.pods {
		p.startAt = time.Time{}
		if err := c.consider(p); err != nil {
			return err
		}
	}
	return nil
}

// stepNode reports that the node is Ready, and the images that it has pulled.
func (c *controller) stepNode(n *node) ([]registry.Write, error) {
	pulled := n.pulledBy(c.now)
	if len(pulled) < len(n.pulls) {
		c.AddAt(n.key, n.pulls[len(pulled)].done)
	}
	_, reported := n.readiness()
	if !n.up || reported && len(pulled) == 0 {
		return nil, nil
	}
	var object corev1.Node
	if err := object.Unmarshal(n.stored); err != nil {
		return nil, err
	}
	status := &object.Status
	if now := metav1.NewTime(c.now); !reported {
		status.Conditions = append(status.Conditions, corev1.NodeCondition{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: now, LastTransitionTime: now,
			Reason: "KubeletReady", Message: "kubelet is posting ready status",
		})
	}
	for _, p := range pulled {
		status.Images = append(status.Images, corev1.ContainerImage{Names: []string{p.image}, SizeBytes: p.size})
	}
	return []registry.Write{{Object: &object}}, nil
}
