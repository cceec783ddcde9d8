package schedperf

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const defaultNode = `status: {capacity: {cpu: 4, memory: 32Gi, pods: 110}}`

// node is one that an op creates. Its name and hostname are empty if they are left to be generated.
type node struct {
	name, hostname string
	// shape is a pool of nodes like it, with any zone still among the labels.
	shape *profile.Pool
}

func readNode(at yamldoc.Value) node {
	var written corev1.Node
	at.Decode(&written)
	checkKind(at, written.Kind, "Node")
	offered := written.Status.Allocatable
	if offered == nil {
		offered = written.Status.Capacity
	}
	shape := &profile.Pool{
		Zones: []string{}, Labels: written.Labels, Taints: written.Spec.Taints, Cordoned: written.Spec.Unschedulable,
		Resources: corev1.ResourceList{corev1.ResourceCPU: {}, corev1.ResourceMemory: {}}, // Unnamed, a pool would have its defaults.
		Images:    map[string]resource.Quantity{},
	}
	offer(shape, offered)
	for _, image := range written.Status.Images {
		for _, name := range image.Names {
			shape.Images[name] = *resource.NewQuantity(image.SizeBytes, resource.BinarySI)
		}
	}
	hostname := written.Labels[corev1.LabelHostname]
	delete(shape.Labels, corev1.LabelHostname)
	return node{written.Name, hostname, shape}
}

func checkKind(at yamldoc.Value, kind, want string) {
	if kind != "" && kind != want {
		at.Key("kind").Problemf("is %q, but the op needs a %s", kind, want)
	}
}

func offer(pool *profile.Pool, amounts corev1.ResourceList) {
	for name, amount := range amounts {
		switch {
		case name == corev1.ResourcePods:
			pool.MaxPods = int(amount.Value())
		case !strings.HasPrefix(string(name), corev1.ResourceAttachableVolumesPrefix): // Schedulers read the CSINode instead.
			pool.Resources[name] = amount
		}
	}
}

func (c *converter) createNodes(at yamldoc.Value, op createNodesOp) error {
	count, err := c.count(at, nil)
	if err != nil || count == 0 {
		return err
	}
	s, err := c.source(at.Key("nodeTemplatePath"), defaultNode, count, op.TemplateParams)
	if err != nil {
		return err
	}
	return c.addNodes(at, s, op, func(manifest yamldoc.Value) node {
		n := readNode(manifest)
		n.hostname = "" // Upstream overwrites it with the node's name.
		return n
	})
}

func (c *converter) addNodes(at yamldoc.Value, s *source, op createNodesOp, read reader[node]) error {
	if skip, err := c.afterStorm(at); skip {
		return err
	}
	if s.count > maxNodes {
		return refuse(at, "%d nodes are too many: give up to %d", s.count, maxNodes)
	}
	nodes, err := objects(s, read)
	if err != nil {
		return err
	}
	if err := c.checkStrategies(at, &op); err != nil {
		return err
	}
	groups, err := c.group(at, s, nodes, op)
	if err != nil {
		return err
	}
	stem := strings.TrimPrefix(s.stem(), "node-")
	for _, g := range groups {
		pool := g.pool
		pool.Name = freeName(stem, c.poolNames)
		c.poolNames[pool.Name] = true
		c.applyUnsplit(&pool, op)
		if err := identify(at, &pool, g.members); err != nil {
			return err
		}
		liftZone(&pool)
		c.addPool(at, pool)
		if err := c.checkLists(at); err != nil {
			return err
		}
	}
	return nil
}

// identify gives the pool the names and hostnames of its nodes, where the template states them.
func identify(at yamldoc.Value, pool *profile.Pool, members []node) error {
	var names, hostnames []string
	for _, n := range members {
		if name := cmp.Or(n.name, n.hostname); name != "" {
			names, hostnames = append(names, name), append(hostnames, cmp.Or(n.hostname, name))
		}
	}
	switch {
	case len(names) == 0:
		return nil
	case len(names) < len(members):
		return refuse(at, "the template names only some of its nodes: name all or none")
	case len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names):
		pool.Names = names
	case members[0].name != "":
		return refuse(at, "several nodes would have one name: put {{.Index}} in the template's, or use generateName")
	}
	if !slices.Equal(pool.Names, hostnames) {
		setNodeLabel(pool, corev1.LabelHostname, func(i int) string { return hostnames[i] })
	}
	return nil
}

// liftZone moves the zone from the labels to where a pool takes it.
func liftZone(pool *profile.Pool) {
	zone, labelled := pool.Labels[corev1.LabelTopologyZone]
	switch {
	case !labelled:
	case strings.Contains(zone, profile.IndexPlaceholder):
		numbered := profile.Pool{Resources: corev1.ResourceList{}, Labels: maps.Clone(pool.Labels)}
		setNodeLabel(pool, corev1.LabelTopologyZone, func(i int) string { return numbered.Node(i).Labels[corev1.LabelTopologyZone] })
	default:
		pool.Zones = []string{zone}
		delete(pool.Labels, corev1.LabelTopologyZone)
	}
}

func setNodeLabel(pool *profile.Pool, key string, valueOf func(node int) string) {
	values := make([]string, pool.Nodes)
	for i := range values {
		values[i] = valueOf(i)
	}
	if pool.NodeLabels == nil {
		pool.NodeLabels = map[string][]string{}
	}
	pool.NodeLabels[key] = values
	delete(pool.Labels, key)
}

// addPool has nodes that come after pods arrive in a step, so that those pods are placed without them.
func (c *converter) addPool(at yamldoc.Value, pool profile.Pool) {
	switch {
	case len(c.batches) == 0:
	case pool.Names == nil && pool.NodeLabels == nil:
		c.addStep(at, profile.Step{Do: profile.Join, Pool: pool.Name, Count: pool.Nodes})
		pool.Nodes = 0
	default: // A pool's lists are for the nodes that it starts with.
		var manifests []apikinds.Object
		for i := range pool.Nodes {
			made := pool.Node(i)
			delete(made.Labels, profile.PoolLabel)
			for _, image := range slices.Sorted(maps.Keys(pool.Images)) {
				size := pool.Images[image]
				made.Status.Images = append(made.Status.Images, corev1.ContainerImage{Names: []string{image}, SizeBytes: size.Value()})
			}
			if manifests = append(manifests, made); len(pool.VolumeLimits) > 0 {
				manifests = append(manifests, withKind(pool.CSINode(i)))
			}
		}
		c.addStep(at, profile.Step{Do: profile.Create, Objects: manifests})
		return
	}
	c.origins.op(at, "cluster.pools[%d]", len(c.profile.Cluster.Pools))
	c.profile.Cluster.Pools = append(c.profile.Cluster.Pools, pool)
}
