package schedperf

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// maxRuns is how many steps or workloads an op may become to keep its pods in their order.
const maxRuns = 50

// batch is the pods that one op creates in one namespace.
type batch struct {
	at        yamldoc.Value
	source    *source
	namespace string
	pods      []*corev1.Pod
	// volumes is nil unless each pod has its own.
	volumes *volumes
	// settled says that the ops so far have awaited the pods' bindings, or deleted them.
	settled  bool
	measured bool

	runs []run
	// inTurn says that the runs gather pods that upstream interleaves.
	inTurn bool
}

// run is pods of one template in a row.
type run struct {
	template string
	pods     []*corev1.Pod
}

func (c *converter) newBatch(at yamldoc.Value, s *source, namespace string, op createPodsOp) (b *batch, err error) {
	b = &batch{at: at, source: s, namespace: namespace, settled: !op.SkipWaitToCompletion}
	if b.pods, err = objects(s, c.readPod(namespace)); err != nil {
		return nil, err
	}
	if b.volumes, err = c.readVolumes(at, op, s.count); b.volumes != nil {
		for i := range b.pods {
			b.pods[i] = withClaim(b.pods[i], i)
		}
	}
	return b, err
}

// register gives the profile the batch's templates and volumes, and the batch its runs.
func (c *converter) register(b *batch) error {
	if err := c.splitIntoRuns(b); err != nil {
		return err
	}
	if b.volumes != nil {
		c.addVolumes(b)
	}
	c.batches, c.runs = append(c.batches, b), c.runs+len(b.runs)
	return c.checkLists(b.at)
}

func (c *converter) splitIntoRuns(b *batch) error {
	shapeOf, firsts := shapes(b.pods)
	if len(firsts) != 1 {
		if pattern := c.numberedPod(b); pattern != nil {
			b.runs = []run{{c.template(b.source, 0, pattern), b.pods}}
			return nil
		}
	}
	if firsts == nil {
		return refuse(b.at, "%s makes more than %d kinds of pod, and not only by a plain {{.Index}} in labels, the node selector and names of resources or claims: make fewer kinds", b.source.path, maxShapes)
	}
	order := slices.Compact(slices.Clone(shapeOf))
	if b.inTurn = len(order) > max(maxRuns, len(firsts)); b.inTurn {
		order = nil
		for shape := range firsts {
			order = append(order, shape)
		}
	}
	for _, shape := range order {
		first := firsts[shape]
		b.runs = append(b.runs, run{template: c.template(b.source, first, b.pods[first])})
	}
	at := 0
	for i, shape := range shapeOf {
		if b.inTurn {
			at = shape
		} else if order[at] != shape {
			at++
		}
		b.runs[at].pods = append(b.runs[at].pods, b.pods[i])
	}
	return nil
}

// numberedPod returns the pod with {index} that gives every one of the batch, or nil.
func (c *converter) numberedPod(b *batch) *corev1.Pod {
	marked, _, err := object(b.source, marker, c.readPod(b.namespace))
	if err != nil {
		return nil
	}
	if b.volumes != nil {
		marked = withClaim(marked, marker)
	}
	pattern := withPlaceholder(marked)
	for i, pod := range b.pods {
		if pattern == nil || !alike(profile.Numbered(pattern, i), pod) {
			return nil
		}
	}
	return pattern
}

// matches says whether the selector picks any of pods, and whether it picks all.
func matches(selector map[string]string, pods []*corev1.Pod) (some, all bool) {
	if len(selector) == 0 {
		return true, true
	}
	picks, all := labels.SelectorFromSet(selector), true
	for _, pod := range slices.Compact(slices.Clone(pods)) {
		picked := picks.Matches(labels.Set(pod.Labels))
		some, all = some || picked, all && picked
	}
	return some, all
}

// picks is matches for the batch's pods, with their namespace.
func (s selection) picks(b *batch) (some, all bool) {
	if !s.covers(b.namespace) {
		return false, false
	}
	return matches(s.LabelSelector, b.pods)
}

func (s selection) covers(namespace string) bool {
	return len(s.Namespaces) == 0 || slices.Contains(s.Namespaces, namespace)
}
