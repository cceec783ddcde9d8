package gate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// axis is one of the sweep's, read as text.
type axis struct {
	name string
	of   func(sweep.Point) string
	// normal spells a user's value as of would. It is nil for an axis of names, which has no order.
	normal func(string) (string, error)
}

var axes = []axis{
	{"nodes", func(p sweep.Point) string { return strconv.Itoa(p.Nodes) }, wholeNumber},
	{"percentage", func(p sweep.Point) string { return strconv.Itoa(p.Percentage) }, percentage},
	{"rate", func(p sweep.Point) string { return p.Rate.String() }, rate},
	{"workers", func(p sweep.Point) string { return strconv.Itoa(p.Workers) }, wholeNumber},
	{"fullness", func(p sweep.Point) string { return strconv.Itoa(p.Fullness) }, percentage},
	{"scheduler", func(p sweep.Point) string { return p.Scheduler }, nil},
	{"config", func(p sweep.Point) string { return p.Config }, nil},
}

func wholeNumber(text string) (string, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return "", fmt.Errorf("%q is not a whole number", text)
	}
	return strconv.FormatUint(n, 10), nil
}

func percentage(text string) (string, error) {
	if text == "default" {
		return "0", nil
	}
	return wholeNumber(strings.TrimSuffix(text, "%"))
}

func rate(text string) (string, error) {
	r, err := sweep.ParseRate(text)
	return r.String(), err
}

// condition picks settings by one axis. Only = takes several values.
type condition struct {
	axis   axis
	op     string
	values []string
}

var conditionParts = regexp.MustCompile(`^(\w+)\s*(<=|>=|==|!=|<|>|=)\s*([^<>=]+)$`)

func parseCondition(text string) (c condition, err error) {
	parts := conditionParts.FindStringSubmatch(text)
	if parts == nil {
		return c, errors.New(`after "where", write conditions joined by "and", as in: where nodes<=2000 and rate=max`)
	}
	if c.axis, err = findAxis(parts[1]); err != nil {
		return c, err
	}
	c.op = strings.Replace(parts[2], "==", "=", 1)
	for value := range strings.SplitSeq(parts[3], ",") {
		if value = strings.TrimSpace(value); c.axis.normal != nil {
			if value, err = c.axis.normal(value); err != nil {
				return c, err
			}
		}
		c.values = append(c.values, value)
	}
	switch {
	case len(c.values) > 1 && c.op != "=":
		return c, fmt.Errorf("%s takes one value, without commas; only = takes a list", c.op)
	case c.axis.normal == nil && c.op != "=" && c.op != "!=":
		return c, fmt.Errorf("%s is a name, so compare it with = or !=", c.axis.name)
	}
	return c, nil
}

func findAxis(name string) (axis, error) {
	var names []string
	for _, a := range axes {
		if a.name == name || a.name == "percentage" && name == "percentageOfNodesToScore" {
			return a, nil
		}
		names = append(names, a.name)
	}
	return axis{}, fmt.Errorf("there is no axis %q: %s", name, yamldoc.Suggest(name, names))
}

func (c condition) holds(p sweep.Point) bool {
	value := c.axis.of(p)
	switch c.op {
	case "=":
		return slices.Contains(c.values, value)
	case "!=":
		return value != c.values[0]
	}
	order := cmp.Compare(magnitude(value), magnitude(c.values[0]))
	return strings.Contains(c.op, [...]string{"<", "=", ">"}[order+1])
}

// magnitude puts rate max above every number.
func magnitude(value string) float64 {
	if n, err := strconv.ParseFloat(value, 64); err == nil {
		return n
	}
	return math.Inf(1)
}

func (c condition) String() string { return c.axis.name + c.op + strings.Join(c.values, ",") }
