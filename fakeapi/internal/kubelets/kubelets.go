package kubelets

import (
	"cmp"
	"strconv"
	"time"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

type controller struct {
	reconcile.Agenda
	store    *store.Store
	registry *registry.Registry
	settings apiext.KubeletSettings

	podFeed, nodeFeed *reconcile.Feed
	// listed says that the feeds are past their first lists.
	listed bool
	// nodeChanges wait until the pod changes that were committed before them are read.
	nodeChanges []reconcile.Change

	// pods are those that are bound, and have something ahead of them.
	pods       map[keyspace.ObjectKey]*pod
	nodes      map[keyspace.ObjectKey]*node
	imageSizes map[string]int64
	podIPs     addressPool

	// now is the time of the current pass.
	now time.Time
}

// New returns the kubelets of a cluster.
func New(s *store.Store, r *registry.Registry, settings apiext.KubeletSettings) reconcile.Controller {
	settings.PullRate = cmp.Or(settings.PullRate, apiext.DefaultPullRate)
	settings.ImageSize = cmp.Or(settings.ImageSize, apiext.DefaultImageSize)
	return &controller{
		store: s, registry: r, settings: settings,
		podFeed: reconcile.NewFeed(s, "pods"), nodeFeed: reconcile.NewFeed(s, "nodes"),
		pods: map[keyspace.ObjectKey]*pod{}, nodes: map[keyspace.ObjectKey]*node{},
		imageSizes: map[string]int64{}, podIPs: addressPool{taken: map[uint32]struct{}{}},
	}
}

func (c *controller) Feeds() []*reconcile.Feed { return []*reconcile.Feed{c.podFeed, c.nodeFeed} }

func (c *controller) Due() time.Time {
	if len(c.nodeChanges) > 0 {
		return c.now
	}
	return c.Agenda.Due()
}

func (c *controller) Plan(now time.Time) ([][]registry.Write, error) {
	c.now = now
	if err := c.catchUp(); err != nil {
		return nil, err
	}
	return c.Work(now, c.step)
}

// step returns the writes that are due for a pod or a node, and books its next step.
func (c *controller) step(key keyspace.ObjectKey, _ time.Time) ([][]registry.Write, error) {
	var group []registry.Write
	var err error
	if p := c.pods[key]; p != nil {
		group, err = c.stepPod(p)
	} else if n := c.nodes[key]; n != nil {
		group, err = c.stepNode(n)
	}
	if len(group) == 0 {
		return nil, err
	}
	return [][]registry.Write{group}, err
}

// catchUp merges the two feeds by version, so that a pod meets its node as it was at the binding.
func (c *controller) catchUp() error {
	horizon := c.store.Version()
	var podChanges []reconcile.Change
	if err := c.podFeed.Drain(appendTo(&podChanges)); err != nil {
		return err
	}
	if err := c.nodeFeed.Drain(appendTo(&c.nodeChanges)); err != nil {
		return err
	}
	for _, change := range podChanges {
		// A first list is in no useful order. Its pods all wait for their
		// nodes, by when those that were admitted before hold their room.
		if c.listed {
			if err := c.applyNodeChanges(versionOf(change.After)); err != nil {
				return err
			}
		}
		if err := c.podChanged(change); err != nil {
			return err
		}
	}
	if !c.listed {
		c.listed, horizon = true, c.store.Version()
	}
	return c.applyNodeChanges(horizon)
}

func (c *controller) applyNodeChanges(upTo uint64) error {
	for len(c.nodeChanges) > 0 && versionOf(c.nodeChanges[0].After) <= upTo {
		if err := c.nodeChanged(c.nodeChanges[0]); err != nil {
			return err
		}
		c.nodeChanges = c.nodeChanges[1:]
	}
	if len(c.nodeChanges) == 0 {
		c.nodeChanges = nil
	}
	return nil
}

func appendTo(changes *[]reconcile.Change) func(reconcile.Change) error {
	return func(change reconcile.Change) error {
		*changes = append(*changes, change)
		return nil
	}
}

// versionOf is 0 for an object that is gone.
func versionOf(object []byte) uint64 {
	if object == nil {
		return 0
	}
	version, _ := strconv.ParseUint(string(protofield.Version.Bytes(object)), 10, 64) // The store wrote it.
	return version
}
