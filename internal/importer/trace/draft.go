package trace

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/tracefile"
)

const (
	// sharedGPU counts thousandths of a GPU, since an extended resource has no fractions.
	sharedGPU corev1.ResourceName = "podstorm.io/gpu-milli"
	// fleeting is about what it takes to start and to end a pod.
	fleeting = 10 * time.Millisecond
)

// measure is one of the amounts as a resource.
type measure struct {
	name   corev1.ResourceName
	index  int
	factor int64
}

func (m measure) of(a amounts) int64 { return a[m.index] * m.factor }

// resources are those of which there is any.
func (c *conversion) resources(present amounts) (all []measure) {
	for i, name := range amountNames {
		switch {
		case present[i] == 0:
		case i == gpuIndex && c.sharing.rows > 0:
			all = append(all, measure{sharedGPU, i, 1000})
		default:
			all = append(all, measure{name, i, 1})
		}
	}
	return all
}

func namesOf(measures []measure) (names []corev1.ResourceName) {
	for _, m := range measures {
		names = append(names, m.name)
	}
	return names
}

func (c *conversion) draft(file string) importer.Draft {
	p := &profile.Profile{
		Cluster:   profile.Cluster{Pools: c.cluster()},
		Templates: map[string]*corev1.Pod{},
		Load:      profile.Offer{Arrival: profile.Arrival{Shape: profile.Trace, File: file}},
	}
	if c.endless.rows < c.count {
		p.Kubelets = &profile.Kubelets{}
	}
	for i, name := range c.workloads.names {
		p.Templates[name] = c.workloads.template(i)
		p.Workloads = append(p.Workloads, profile.Workload{Template: name})
	}
	source := fmt.Sprintf("Imported from the trace %s. Each row of %s is a pod, with its arrival, lifetime and requests.", filepath.Base(c.Pods), file)
	return importer.Draft{Profile: p, Source: source, Notes: slices.Concat(c.notesOnFiles(), c.notesOnPace(), c.notesOnPods())}
}

func (c *conversion) cluster() (pools []profile.Pool) {
	var names []string
	for _, from := range c.pools {
		to := profile.Pool{Nodes: from.nodes, MaxPods: podsPerNode, Resources: corev1.ResourceList{}, Images: map[string]resource.Quantity{image: resource.MustParse("1Mi")}}
		for _, m := range c.resources(from.offers) {
			to.Resources[m.name] = tracefile.Quantity(m.name, m.of(from.offers))
		}
		name := fmt.Sprintf("cpu%d", from.offers[0]/1000)
		if gpus := from.offers[gpuIndex] / 1000; gpus > 0 {
			name += fmt.Sprintf("-gpu%d-%s", gpus, from.model)
		}
		if from.model != "" {
			to.Labels = map[string]string{modelLabel: from.model}
		}
		if from.zone != "" {
			to.Zones, name = []string{from.zone}, name+"-"+from.zone
		}
		to.Name = freeName(name, names)
		names, pools = append(names, to.Name), append(pools, to)
	}
	return pools
}

func (c *conversion) notesOnFiles() []string {
	notes := []string{"The pods' columns are " + c.pods.describe()}
	if c.nodes == nil {
		notes = append(notes, fmt.Sprintf("Without --nodes-file the cluster is made up: %s, each at least twice the largest request, which the trace's peak fills at most by half.",
			human.Plural(c.pools[0].nodes, "node")))
		if c.pods.has(model) {
			notes = append(notes, "The GPU models that pods accept are left out, since these nodes have none.")
		}
		return notes
	}
	nodes := 0
	for _, p := range c.pools {
		nodes += p.nodes
	}
	return append(notes, fmt.Sprintf("%s has %s in %s. Its columns are %s", filepath.Base(c.Nodes), human.Plural(nodes, "node"), human.Plural(len(c.pools), "pool"), c.nodes.describe()))
}

func (c *conversion) notesOnPace() []string {
	span, pods, speed := c.last-c.first, human.Plural(c.count, "pod"), human.Exact(float64(c.speed))
	if span == 0 {
		return []string{fmt.Sprintf("No time passes between the arrivals of the %s, so they come in the order of the rows, at rate max.", pods)}
	}
	notes := []string{fmt.Sprintf("%s arrive over %s. At a speed-up of %s (--speedup) they take %s, at a mean of %s a second, with %s in the busiest second.",
		pods, inWords(span), speed, inWords(c.speed.of(span)), human.Exact(float64(tracefile.Rate(c.count, c.speed.of(span)))), human.Plural(c.busiest.most, "pod"))}
	if c.fleeting > 0 {
		notes = append(notes, fmt.Sprintf("At that speed, the lifetime of %s is under %v, so they may hold their room for longer than in the source.", human.Plural(c.fleeting, "pod"), fleeting))
	}
	return notes
}

func (c *conversion) notesOnPods() []string {
	return slices.Concat(
		c.noArrival.note("Pods without an arrival are left out"),
		c.noRequest.note("Where CPU or memory is unknown, a pod requests none"),
		c.endless.note("Pods without a lifetime or an end run for ever"),
		c.sharing.note(fmt.Sprintf("Pods share GPUs, so these are counted in thousandths, as %s, and a node's are pooled: the rests of two can serve one pod", sharedGPU)),
		c.unfit.note("Pods that fit no node, even an empty one, will stay unschedulable"),
	)
}
