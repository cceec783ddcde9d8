package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/csvfile"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/tracefile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// runLength is how many pods are sorted at once.
const runLength = 8192

// Options say what to import, and how to read it.
type Options struct {
	// Pods and Nodes are paths. Without Nodes, the import makes up a cluster.
	Pods, Nodes string
	Preset      string
	// Columns and NodeColumns have entries of the form FIELD=HEADER[:UNIT].
	Columns, NodeColumns []string
	// Decimal is '.' or ',', or 0 if the numbers must show which they use.
	Decimal byte
	// Speedup is 0 for one that makes the replay short.
	Speedup float64
	// Scratch is a folder with room for 64 bytes a row.
	Scratch string
}

// Presets names the public traces whose columns are known.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

// conversion is an import under way.
type conversion struct {
	Options
	*survey
	pods, nodes *sheet
	pools       []pool
	speed       speedup
	// fleeting counts the pods that live for next to no time in the replay.
	fleeting int
	busiest  busiest
}

// Import writes the rows to out, as package tracefile has them, and returns a profile that finds them under name.
// An error for which the input is to blame has that exit code.
func Import(ctx context.Context, o Options, name string, out io.Writer) (importer.Draft, error) {
	sorted, err := newSorter(o.Scratch, runLength)
	if err != nil {
		return importer.Draft{}, err
	}
	defer sorted.close()
	c := &conversion{Options: o}
	switch err := c.read(ctx, sorted); {
	case ctx.Err() != nil:
		return importer.Draft{}, context.Cause(ctx)
	case err != nil:
		return importer.Draft{}, cli.WithCode(cli.BadInput, err)
	}
	if err := c.write(ctx, sorted, out); err != nil {
		return importer.Draft{}, err
	}
	return c.draft(name), nil
}

func (o Options) mappings() (pods, nodes *mapping, err error) {
	preset, known := presets[o.Preset]
	switch {
	case !known && o.Preset != "":
		return nil, nil, fmt.Errorf("--preset: there is no preset %q: %s", o.Preset, yamldoc.Suggest(o.Preset, Presets()))
	case o.Nodes == "" && len(o.NodeColumns) > 0:
		return nil, nil, errors.New("--node-column is about a file of nodes: add --nodes-file")
	}
	pods, nodes = newMapping("--column", podFields), newMapping("--node-column", nodeFields)
	return pods, nodes, errors.Join(pods.add(preset.pods, preset.optional), pods.add(o.Columns, nil), nodes.add(preset.nodes, nil), nodes.add(o.NodeColumns, nil))
}

func (c *conversion) read(ctx context.Context, sorted *sorter) error {
	pods, nodes, err := c.mappings()
	if err == nil && c.Nodes != "" {
		c.nodes, err = c.readFile(c.Nodes, nodes, func(s *sheet) (err error) {
			c.pools, err = readNodes(ctx, s)
			return err
		})
	}
	if err != nil {
		return err
	}
	c.pods, err = c.readFile(c.Pods, pods, func(s *sheet) (err error) {
		c.survey, err = readPods(ctx, s, c.pools, sorted.add)
		return err
	})
	if err == nil {
		c.speed, err = chooseSpeedup(c.Speedup, c.count, c.last-c.first)
	}
	return err
}

func (c *conversion) readFile(path string, m *mapping, readRows func(*sheet) error) (*sheet, error) {
	file, err := textfile.Open(path, csvfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s, err := m.open(path, file, c.Decimal)
	if err != nil {
		return nil, err
	}
	return s, readRows(s)
}

func (c *conversion) write(ctx context.Context, sorted *sorter, out io.Writer) error {
	resources := c.resources(c.largest)
	w := tracefile.NewWriter(out, c.workloads.names, namesOf(resources))
	held, requests := newDemand(c.last-c.first), make([]int64, len(resources))
	err := sorted.each(func(p pod) error {
		held.add(p.at-c.first, p.lifetime, p.requests)
		for i, r := range resources {
			requests[i] = r.of(p.requests)
		}
		row := tracefile.Row{At: c.speed.of(p.at - c.first), Lifetime: c.speed.of(p.lifetime), Workload: int(p.workload), Requests: requests}
		if row.Lifetime != tracefile.ForEver && row.Lifetime < fleeting {
			c.fleeting++
		}
		c.busiest.add(row.At)
		w.Write(row)
		return context.Cause(ctx)
	})
	if c.nodes == nil {
		c.pools = []pool{held.poolFor(c.largest)}
	}
	return errors.Join(err, w.Flush())
}
