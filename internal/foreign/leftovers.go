package foreign

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/protofield"
)

const runPrefix = "podstorm-"

var (
	runID       = regexp.MustCompile("^" + runPrefix + "[a-z2-7]{6}$")
	taintsField = protofield.In[corev1.Node]("spec.taints")
)

func newRunID() string { return runPrefix + strings.ToLower(rand.Text()[:6]) }

// suspect is an object that a run may have made.
type suspect struct {
	header
	raw []byte
}

func (o *suspect) Unmarshal(object []byte) error {
	o.raw = object
	return o.header.Unmarshal(object)
}

func (o *suspect) run() string { return o.Labels[isolate.Label] }

// isOfRun wants more than the label, which anyone can put on a real object.
func (o *suspect) isOfRun(resource schema.GroupVersionResource) bool {
	switch prefix := o.run() + "-"; {
	case !runID.MatchString(o.run()):
		return false
	case resource == nodes:
		return slices.ContainsFunc(slices.Collect(taintsField.Each(o.raw)), func(raw []byte) bool {
			var taint corev1.Taint
			return taint.Unmarshal(raw) == nil && taint.Key == isolate.Label && taint.Value == o.run()
		})
	// These have the name of their node.
	case resource.Resource == "csinodes", resource == leases && o.Namespace == corev1.NamespaceNodeLease:
		return true
	case o.Namespace != "":
		return strings.HasPrefix(o.Namespace, prefix)
	default:
		return strings.HasPrefix(o.Name, prefix)
	}
}

// leftovers lists a collection. Of one that goes by label, it keeps only what a run made.
func (c *cleanup) leftovers(ctx context.Context, collection apiwatch.Collection) ([]*suspect, error) {
	all, err := list[suspect](ctx, collection)
	if collection.Labels == "" {
		return all, err
	}
	return slices.DeleteFunc(all, func(o *suspect) bool {
		return !o.isOfRun(collection.Resource) && (collection.Resource != nodes || c.planned[o.Name] == nil)
	}), err
}

func (s *Server) refuseLeftovers(ctx context.Context) error {
	c := &cleanup{Server: s}
	for _, resource := range creatable() {
		left, err := c.leftovers(ctx, s.labelled(resource, isolate.Label))
		if err != nil {
			return err
		}
		if len(left) > 0 {
			return fmt.Errorf("the API server has %d %s of the run %s: if that is no longer going, %s", len(left), resource.Resource, left[0].run(), cleanCure)
		}
	}
	return nil
}
