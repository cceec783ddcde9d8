package profile

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

var (
	// derivedLabels maps the labels that a pool's labels may not set to the key that does.
	derivedLabels = map[string]string{corev1.LabelHostname: "name or nodeLabels", PoolLabel: "name", corev1.LabelTopologyZone: "zones"}
	// optionalLabels are on every node unless its pool says otherwise.
	optionalLabels = []string{corev1.LabelArchStable, corev1.LabelHostname, corev1.LabelOSStable}
)

func poolLabels(at yamldoc.Value, pool *Pool) {
	if !fewEntries(at.Key("labels"), len(pool.Labels)) || !fewEntries(at.Key("nodeLabels"), len(pool.NodeLabels)) {
		return
	}
	for key, value := range pool.Labels {
		label := at.Key("labels").Key(key)
		if owner, derived := derivedLabels[key]; derived {
			label.Problemf("this label comes from the pool's %s: remove it", owner)
		}
		checkNodeLabel(label, forNode(key, maxNodes), forNode(value, maxNodes))
	}
	for key, values := range pool.NodeLabels {
		checkLabelOfEach(at.Key("nodeLabels").Key(key), key, values, pool)
	}
	for i, key := range pool.WithoutLabels {
		entry := at.Key("withoutLabels").Index(i)
		oneOf(entry, "default label", key, optionalLabels)
		if _, set := pool.Labels[key]; set || pool.NodeLabels[key] != nil {
			entry.Problemf("the pool also sets this label: keep one of the two")
		}
	}
}

// checkNodeLabel takes a label at a time, since the API's errors do not say which one they mean.
func checkNodeLabel(at yamldoc.Value, key, value string) {
	for _, err := range apivalidation.Node(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: map[string]string{key: value}}}) {
		at.Problemf("%s", err.ErrorBody())
	}
}

func checkLabelOfEach(list yamldoc.Value, key string, values []string, pool *Pool) {
	switch _, common := pool.Labels[key]; {
	case key == PoolLabel:
		list.Problemf("this label comes from the pool's name: remove it")
	case key == corev1.LabelTopologyZone && len(pool.Zones) > 0:
		list.Problemf("this label comes from the pool's zones: remove it, or set zones: []")
	case common:
		list.Problemf("labels has this key too: keep one of the two")
	case oneForEachNode(list, len(values), pool):
		checkNodeLabel(list, key, "")
		for i, value := range values {
			if len(content.IsLabelValue(value)) > 0 {
				list.Index(i).Problemf("%q cannot be a label's value: use up to 63 letters, digits and inner '-', '_' or '.'", value)
			}
		}
	}
}

func oneForEachNode(list yamldoc.Value, entries int, pool *Pool) bool {
	switch {
	case entries != pool.Nodes:
		list.Problemf("has %d entries for %d nodes: give one for each, and scale the cluster with sweep.nodes or --nodes", entries, pool.Nodes)
	case entries == 0:
		list.Problemf("the pool has no nodes yet: remove this")
	default:
		return true
	}
	return false
}

func (l *loader) nodeNames(pools yamldoc.Value) {
	byName, seen := l.poolsByName(), map[string]bool{}
	for i := range l.Cluster.Pools {
		list, pool := pools.Index(i).Key("names"), &l.Cluster.Pools[i]
		if len(pool.Names) == 0 || !oneForEachNode(list, len(pool.Names), pool) {
			continue
		}
		asLabel := pool.NodeLabels[corev1.LabelHostname] == nil && !slices.Contains(pool.WithoutLabels, corev1.LabelHostname)
		for j, name := range pool.Names {
			at := list.Index(j)
			switch rival := poolThatGenerates(name, byName); {
			case len(content.IsDNS1123Subdomain(name)) > 0:
				at.Problemf("%q cannot name a node: use up to 253 lower-case letters, digits and inner '-' or '.'", name)
			case asLabel && len(name) > maxNameLength:
				at.Problemf("is too long for the label %s: shorten it, or give that label under nodeLabels", corev1.LabelHostname)
			case rival != nil:
				at.Problemf("pool %s gives this name to one of its own nodes: rename the node or that pool", rival.Name)
			default:
				checkUnique(at, name, seen, "give each node its own name")
			}
		}
	}
}

// poolThatGenerates returns the pool that would make up this name at some size, or nil.
func poolThatGenerates(name string, pools map[string]*Pool) *Pool {
	dash := strings.LastIndexByte(name, '-')
	pool := pools[name[:max(dash, 0)]]
	if i, err := strconv.Atoi(name[dash+1:]); err == nil && pool != nil && i >= len(pool.Names) && pool.NodeName(i) == name {
		return pool
	}
	return nil
}

func (l *loader) poolsByName() map[string]*Pool {
	pools := map[string]*Pool{}
	for i := range l.Cluster.Pools {
		pools[l.Cluster.Pools[i].Name] = &l.Cluster.Pools[i]
	}
	return pools
}
