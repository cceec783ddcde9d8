package kubelets

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/protofield"
)

// longestPull keeps absurd sizes and rates from overflowing a time.Duration.
const longestPull = 365 * 24 * time.Hour

type pull struct {
	image string
	size  int64
	done  time.Time
}

var (
	nodeImages     = protofield.In[corev1.Node]("status.images")
	imageNames     = protofield.In[corev1.ContainerImage]("names")
	imageSize      = protofield.In[corev1.ContainerImage]("sizeBytes")
	containerImage = protofield.In[corev1.Container]("image")
	containerLists = []protofield.Path{protofield.In[corev1.Pod]("spec.initContainers"), protofield.In[corev1.Pod]("spec.containers")}
)

// images yields each name that the node lists, with its size.
func (n *node) images() iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		for image := range nodeImages.Each(n.stored) {
			size, _ := binary.Uvarint(imageSize.Bytes(image))
			for name := range imageNames.Each(image) {
				if !yield(name, int64(size)) {
					return
				}
			}
		}
	}
}

func (n *node) lists(image string) bool {
	for name := range n.images() {
		if string(name) == image {
			return true
		}
	}
	return false
}

// noteImages learns sizes from a node, and drops the pulls whose images it now lists.
func (c *controller) noteImages(n *node) {
	for name, size := range n.images() {
		if size > 0 && c.imageSizes[string(name)] == 0 {
			c.imageSizes[string(name)] = size
		}
	}
	n.pulls = slices.DeleteFunc(n.pulls, func(p pull) bool { return n.lists(p.image) })
}

func (n *node) pulledBy(now time.Time) []pull {
	if i := slices.IndexFunc(n.pulls, func(p pull) bool { return p.done.After(now) }); i >= 0 {
		return n.pulls[:i]
	}
	return n.pulls
}

// pullImages returns when the pod's node will have all of its images.
func (c *controller) pullImages(p *pod) time.Time {
	ready := c.now
	for _, list := range containerLists {
		for container := range list.Each(p.stored) {
			if image := listedName(string(containerImage.Bytes(container))); !p.node.lists(image) {
				// A moment later, so that the node lists the image before the pod runs.
				ready = later(ready, c.pull(p.node, image).Add(time.Nanosecond))
			}
		}
	}
	return ready
}

// pull joins the node's pull of that image, or queues one: by default, a kubelet pulls one image at a time.
func (c *controller) pull(n *node, image string) (done time.Time) {
	start := c.now
	for _, p := range n.pulls {
		if p.image == image {
			return p.done
		}
		start = later(start, p.done)
	}
	size := cmp.Or(c.imageSizes[image], c.settings.ImageSize)
	seconds := min(float64(size)/float64(c.settings.PullRate), longestPull.Seconds())
	done = start.Add(time.Duration(seconds * float64(time.Second)))
	n.pulls = append(n.pulls, pull{image, size, done})
	c.AddAt(n.key, done)
	return done
}

// listedName is the one that ImageLocality looks for: as written, with the implied tag.
func listedName(image string) string {
	if strings.LastIndexByte(image, ':') <= strings.LastIndexByte(image, '/') {
		return image + ":latest"
	}
	return image
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
