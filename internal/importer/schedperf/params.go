package schedperf

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// The limits of one workload.
const (
	// maxEntries is of ops, and of each list that they become.
	maxEntries    = 1_000
	maxNodes      = 100_000
	maxObjects    = 2_000_000
	maxRenderings = 100_000
)

// budget is what a workload may still make. Renderings are the objects that must be worked out one by one.
type budget struct{ objects, renderings int }

func (c *converter) spendRenderings(at yamldoc.Value, n int) error {
	if c.budget.renderings -= n; c.budget.renderings < 0 {
		return refuse(at, "this takes the workload past %d objects that differ from one to the next: give smaller counts", maxRenderings)
	}
	return nil
}

func (c *converter) spendObjects(at yamldoc.Value, n, times int) error {
	if times > 0 && n > c.budget.objects/times {
		return refuse(at, "this takes the workload past %d objects: give smaller counts", maxObjects)
	}
	c.budget.objects -= n * times
	return nil
}

// checkLists stops an import early whose profile would be refused for its length.
func (c *converter) checkLists(at yamldoc.Value) error {
	if max(len(c.profile.Templates), len(c.poolNames), len(c.profile.Prepare), c.runs) > maxEntries {
		return refuse(at, "this takes the profile past %d pools, templates or steps: make fewer kinds of node or pod", maxEntries)
	}
	return nil
}

// param returns the workload's value for the name in a reference such as $initNodes.
func (c *converter) param(reference yamldoc.Value, name string) (yamldoc.Value, error) {
	value, found := c.workload.Params[name]
	switch {
	case !strings.HasPrefix(reference.Text(), "$"):
		return value, refuse(reference, "%q does not name a parameter: start it with $", name)
	case len(c.workload.Params) == 0:
		return value, refuse(reference, "the workload %s has no params: give it %s", c.workload.Name, name)
	case !found:
		return value, refuse(reference, "the workload %s has no parameter %q: add it, or %s", c.workload.Name, name,
			yamldoc.Suggest(name, slices.Sorted(maps.Keys(c.workload.Params))))
	}
	return value, nil
}

// setting decodes the op's key, or the parameter that the op's keyParam names, and returns its place.
func (c *converter) setting(op yamldoc.Value, key string, into any) (at yamldoc.Value, err error) {
	at = op.Key(key)
	if reference := op.Key(key + "Param"); reference.Text() != "" {
		if at, err = c.param(reference, strings.TrimPrefix(reference.Text(), "$")); err != nil {
			return at, err
		}
	}
	return at, c.decode(at, into)
}

// count is how many objects an op makes, of which it must say something unless it has a default.
func (c *converter) count(op yamldoc.Value, fallback *int) (int, error) {
	n, times := fallback, 1
	at, err := c.setting(op, "count", &n)
	if err != nil {
		return 0, err
	}
	multiplier, err := c.setting(op, "countMultiplier", &times)
	switch {
	case err != nil:
		return 0, err
	case n == nil:
		return 0, refuse(op, "the op has no count: give count or countParam")
	case *n < 0:
		return 0, refuse(at, "the count %d is negative: give 0 or more", *n)
	case times < 0:
		return 0, refuse(multiplier, "the multiplier %d is negative: give 0 or more", times)
	}
	return *n * times, c.spendObjects(at, *n, times)
}

func (c *converter) duration(op yamldoc.Value, written timed) (time.Duration, error) {
	at, err := c.setting(op, "duration", &written.Duration)
	if d := written.Duration.Duration; err == nil && (d < 0 || d >= 24*time.Hour) {
		err = refuse(at, "the duration %v is out of range: give 0s or more, and less than 24h", d)
	}
	return written.Duration.Duration, err
}

// variables types the values of templateParams as JSON does, which is what upstream's templates see.
func (c *converter) variables(params templateParams) (variables, error) {
	vars := variables{}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		raw, err := c.variable(params[name])
		if err != nil {
			return nil, err
		}
		var value any
		if err := json.Unmarshal(raw, &value); err != nil {
			return nil, refuse(params[name], "%v", err)
		}
		vars[name] = value
	}
	return vars, nil
}

// variable resolves a value, a $name or a $name|default.
func (c *converter) variable(at yamldoc.Value) (raw json.RawMessage, err error) {
	if reference, marked := strings.CutPrefix(at.Text(), "$"); marked {
		name, fallback, hasDefault := strings.Cut(reference, "|")
		if _, given := c.workload.Params[name]; hasDefault && !given {
			if raw, err = yaml.YAMLToJSON([]byte(fallback)); err != nil {
				return nil, refuse(at, "the default after | is not YAML: %v", err)
			}
			return raw, nil
		}
		if at, err = c.param(at, name); err != nil {
			return nil, err
		}
	}
	err = c.decode(at, &raw)
	return raw, err
}

// noteUnusedParams tells of a slip, or of a parameter that only Go code beside the configuration reads.
func (c *converter) noteUnusedParams() error {
	var ops json.RawMessage
	if err := c.decode(c.entry.testCase.Key("workloadTemplate"), &ops); err != nil {
		return err
	}
	unused := slices.DeleteFunc(slices.Sorted(maps.Keys(c.workload.Params)), func(name string) bool {
		return bytes.Contains(ops, []byte(`"$`+name+`"`)) || bytes.Contains(ops, []byte(`"$`+name+`|`))
	})
	if len(unused) > 0 {
		c.note("No op uses these parameters, so they have no effect here: %s.", strings.Join(unused, ", "))
	}
	return nil
}
