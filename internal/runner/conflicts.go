package runner

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/discovery"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/kubeconfig"
)

// countConflicts returns a function that records the bindings refused since.
func (c *cellRun) countConflicts(ctx context.Context) (record func()) {
	if c.Server != nil && !c.Server.ChecksBindings() {
		return func() {}
	}
	before, beforeErr := c.readRefusals(ctx)
	return func() {
		after, afterErr := c.readRefusals(ctx)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			c.cell.Warnings = append(c.cell.Warnings, "the number of conflicts is unknown: "+err.Error())
			return
		}
		c.cell.SetConflicts(after.since(before))
	}
}

func (c *cellRun) askServer(ctx context.Context, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	access, err := kubeconfig.Load(c.topology.kubeconfig(), "")
	if err != nil {
		return nil, err
	}
	client, err := discovery.NewDiscoveryClientForConfig(access.REST)
	if err != nil {
		return nil, err
	}
	return client.RESTClient().Get().AbsPath(path).DoRaw(ctx)
}

// refusals is a reading of fakeapi's counters.
type refusals struct {
	byCause map[string]int
	// started tells one process from the next.
	started string
}

func (c *cellRun) readRefusals(ctx context.Context) (refusals, error) {
	text, err := c.askServer(ctx, apiext.MetricsPath)
	if err != nil {
		return refusals{}, fmt.Errorf("read fakeapi's %s: %w", apiext.MetricsPath, err)
	}
	return parseRefusals(string(text))
}

func parseRefusals(metrics string) (refusals, error) {
	r := refusals{byCause: map[string]int{}}
	for line := range strings.Lines(metrics) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if series == apiext.StartMetric {
			r.started = value
		}
		if cause, is := strings.CutPrefix(series, apiext.RefusedMetric+"{"+apiext.CauseLabel+`="`); is {
			count, err := strconv.ParseFloat(value, 64)
			if err != nil {
				return r, fmt.Errorf("%s: %w", series, err)
			}
			cause, _, _ = strings.Cut(cause, `"`)
			r.byCause[cause] += int(count)
		}
	}
	if len(r.byCause) == 0 {
		return r, fmt.Errorf("fakeapi's %s has no %s", apiext.MetricsPath, apiext.RefusedMetric)
	}
	return r, nil
}

// since leaves out causes without a refusal. After a restart, only the last process's are known.
func (r refusals) since(before refusals) (byCause map[string]int, restarted bool) {
	restarted = r.started != before.started
	byCause = map[string]int{}
	for cause, count := range r.byCause {
		if !restarted {
			count -= before.byCause[cause]
		}
		if count > 0 {
			byCause[cause] = count
		}
	}
	return byCause, restarted
}
