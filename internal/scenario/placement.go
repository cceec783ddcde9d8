package scenario

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/profile"
)

// placer fills a cluster. It ignores the profile's seed, so that every repeat
// starts from the same cluster, and pods that fit once always do.
type placer struct {
	cluster *cluster
	room    *room
	random  *rand.Rand
	placed  int
}

// place returns, for each of p's placements, the node of each of its pods. It takes their room from free.
func place(p *profile.Profile, free *room) ([][]int, error) {
	c := free.cluster
	pl := &placer{cluster: c, room: free, random: newRandom(0, 0, placementStream)}
	hosts := make([][]int, len(p.Cluster.Placed))
	var problems []error
	// Pods that must be on every node go first, before others take their room.
	for _, perNode := range []bool{true, false} {
		for i, placement := range p.Cluster.Placed {
			if (placement.PerNode > 0) != perNode {
				continue
			}
			var err error
			if hosts[i], err = pl.place(placement, p.Stored(placement.Template)); err != nil {
				problems = append(problems, fmt.Errorf("%s: cluster.placed[%d]: at %d nodes, %w", placement.Position, i, c.size, err))
			}
		}
	}
	return hosts, errors.Join(problems...)
}

func (pl *placer) place(placement profile.Placement, pod *corev1.Pod) ([]int, error) {
	var nodes []int
	var written, scaled int64
	for _, pool := range pl.cluster.pools {
		if len(placement.Pools) == 0 || slices.Contains(placement.Pools, pool.Name) {
			nodes = appendAdmitting(nodes, pool, pod)
			written += int64(pool.Nodes)
			scaled += int64(pool.size)
		}
	}
	if len(nodes) == 0 {
		return nil, fmt.Errorf("no node admits template %q: check its nodeSelector, node affinity and tolerations against the pools", placement.Template)
	}
	count := int64(placement.Pods)*scaled/written + int64(placement.PerNode)*int64(len(nodes))
	if count > int64(profile.MaxPlaced-pl.placed) {
		return nil, fmt.Errorf("more than %d pods would be placed beforehand: place fewer", profile.MaxPlaced)
	}
	pl.placed += int(count)
	if placement.PerNode > 0 {
		return pl.onEvery(nodes, placement.PerNode, pl.room.demandOf(pod))
	}
	return pl.scatter(nodes, int(count), pl.room.demandOf(pod))
}

func (pl *placer) onEvery(nodes []int, each int, d demand) ([]int, error) {
	hosts := make([]int, 0, len(nodes)*each)
	for _, node := range nodes {
		for fitted := range each {
			if lacking := d.take(node); lacking != "" {
				return nil, fmt.Errorf("a node runs out of %s after %d of its %d pods: lower perNode or the requests, or name the pools", lacking, fitted, each)
			}
			hosts = append(hosts, node)
		}
	}
	return hosts, nil
}

func (pl *placer) scatter(nodes []int, count int, d demand) ([]int, error) {
	hosts := make([]int, 0, count)
	for len(hosts) < count {
		node, lacking := d.takeAnywhere(&nodes, pl.random)
		if lacking != "" {
			return nil, fmt.Errorf("only %d of %d pods fit before the nodes run out of %s: place fewer or smaller pods, or list the largest first", len(hosts), count, lacking)
		}
		hosts = append(hosts, node)
	}
	return hosts, nil
}

// takeAnywhere draws a node at random, since evenly filled ones would all score alike.
// It drops those that it finds full, and names what the last one lacked if none is left.
func (d demand) takeAnywhere(nodes *[]int, random *rand.Rand) (node int, lacking corev1.ResourceName) {
	for lacking = "nodes"; len(*nodes) > 0; {
		left := *nodes
		i := random.IntN(len(left))
		if lacking = d.take(left[i]); lacking == "" {
			return left[i], ""
		}
		left[i], *nodes = left[len(left)-1], left[:len(left)-1]
	}
	return 0, lacking
}

// placedPods names pods so that none ends in a bare number, as a storm's pods do.
func placedPods(p *profile.Profile, l layout, nodes []*corev1.Node) []*corev1.Pod {
	var pods []*corev1.Pod
	add := func(name string, template *corev1.Pod, hosts []int) {
		if p.Kubelets != nil {
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, apiext.AlreadyRunningAnnotation, "true")
		}
		for _, node := range hosts {
			pod := *template
			pod.Name = name + "-placed" + strconv.Itoa(len(pods))
			pod.Spec.NodeName = nodes[node].Name
			pods = append(pods, &pod)
		}
	}
	for i, placement := range p.Cluster.Placed {
		add(placement.Template, p.Templates[placement.Template].DeepCopy(), l.hosts[i])
	}
	for _, in := range l.filling {
		add(in.Template, ballast(p.Templates[in.Template]), in.placedBefore)
	}
	return pods
}
