package snapshot

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/textfile"
)

// Options say how to import.
type Options struct {
	// Anonymize replaces names, images and labels, each the same way wherever it appears.
	Anonymize bool
}

// FromFiles imports the output of kubectl get. Unless ctx ends, an error is one of the input.
func FromFiles(ctx context.Context, paths []string, stdin io.Reader, o Options) (importer.Draft, error) {
	in, err := readFiles(ctx, paths, stdin)
	if err != nil {
		return importer.Draft{}, err
	}
	return in.draft(ctx, o.aliases())
}

// FromServer imports the cluster of an API server, to which it writes nothing.
func FromServer(ctx context.Context, config *rest.Config, o Options) (importer.Draft, error) {
	in := newIntake("an API server")
	in.live = true
	err := in.read(ctx, config.Host, func(ctx context.Context, visit func(apikinds.Object)) (err error) {
		in.unreadable, err = dump.Fetch(ctx, config, visit)
		return err
	})
	if err == nil && in.counts["Node"] == 0 {
		err = fmt.Errorf("the cluster at %s has no nodes: check the context", config.Host)
	}
	if err != nil {
		return importer.Draft{}, err
	}
	return in.draft(ctx, o.aliases())
}

func (o Options) aliases() *aliases {
	if !o.Anonymize {
		return nil
	}
	return newAliases()
}

func readFiles(ctx context.Context, paths []string, stdin io.Reader) (*intake, error) {
	in, names := newIntake(""), []string{}
	err := textfile.Each(paths, stdin, dump.MaxBytes, func(name string, source io.Reader) error {
		names = append(names, filepath.Base(name))
		return in.read(ctx, name, func(ctx context.Context, visit func(apikinds.Object)) error {
			return dump.Read(ctx, name, source, visit)
		})
	})
	if err == nil && in.counts["Node"] == 0 {
		err = fmt.Errorf("%s: no nodes: add the output of kubectl get nodes -o json", strings.Join(paths, ", "))
	}
	in.source = strings.Join(names, ", ")
	return in, err
}

// cluster is what is kept of a snapshot, each kind in order of name.
type cluster struct {
	nodes []*corev1.Node
	pods  []*pod
	// pending pods are not imported, but their selectors show which labels matter.
	pending []*pod
	objects []apikinds.Object
	notes
}

// draft uses the intake up. Without aliases, names stay.
func (in *intake) draft(ctx context.Context, names *aliases) (importer.Draft, error) {
	c := in.cluster()
	c.noteGaps(in)
	c.resolveClaims(in)
	c.resolvePriorities(in)
	c.resolveSystemNamespaces()
	c.dropIdleOwners()
	c.boundAmounts()
	c.unlabelTerminating()
	source, dropped := in.source, c.collapseLabels()
	if names != nil {
		names.anonymize(c)
		source = "an anonymized snapshot"
		for i, key := range dropped {
			dropped[i] = names.key(key)
		}
	}
	if len(dropped) > 0 {
		c.say("Dropped where no selector reads them, so that like pods share a template: the labels %s.", some(dropped))
	}

	pools, shapes := c.pools(), c.shapes()
	p := &profile.Profile{Templates: map[string]*corev1.Pod{}}
	p.Description = fmt.Sprintf("A snapshot of %s and %s", human.Plural(len(c.nodes), "node"), human.Plural(len(c.pods), "pod"))
	p.Cluster, p.Objects = profile.Cluster{Placed: placements(pools, shapes)}, c.objectsBesidePools()
	for _, pool := range pools {
		p.Cluster.Pools = append(p.Cluster.Pools, pool.Pool)
	}
	for _, shape := range shapes {
		p.Templates[shape.name] = shape.template
	}
	if err := c.addStorm(ctx, p, shapes); err != nil {
		return importer.Draft{}, err
	}
	return importer.Draft{
		Profile: p, Notes: c.notes,
		Source: fmt.Sprintf("Imported from %s: %s in %s, and %s of %s.", source, human.Plural(len(c.nodes), "node"),
			human.Plural(len(pools), "pool"), human.Plural(len(c.pods), "pod"), human.Plural(len(shapes), "shape")),
	}, nil
}
