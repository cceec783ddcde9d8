package profile

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

func (c *stepChecker) checkJoin(at yamldoc.Value, s *Step) {
	c.checkPlace(at, s, true)
	checkDelay(at.Key("boot"), s.Boot.Duration)
	if count := at.Key("count"); needs(count, "how many nodes") && within(count, s.Count, 1, maxNodes) {
		if c.nodes += c.Scaled(s.Count, c.mostNodes()); c.nodes > maxNodes {
			count.Problemf("a cell of %d nodes would grow to more than %d: let fewer join", c.mostNodes(), maxNodes)
		}
	}
}

// checkPlace checks the step's pool, and that its zone is one of that pool or of any.
func (c *stepChecker) checkPlace(at yamldoc.Value, s *Step, needsPool bool) {
	var pools, zones []string
	for i := range c.Cluster.Pools {
		pool := &c.Cluster.Pools[i]
		if pools = append(pools, pool.Name); s.Zone != "" && (s.Pool == "" || s.Pool == pool.Name) {
			zones = append(zones, pool.ZoneNames()...)
		}
	}
	if needsPool || s.Pool != "" {
		if oneOf(at.Key("pool"), "pool", s.Pool, pools); !slices.Contains(pools, s.Pool) {
			return
		}
	}
	switch slices.Sort(zones); {
	case s.Zone == "":
	case len(zones) == 0:
		at.Key("zone").Problemf("these nodes have no zones: remove it")
	default:
		oneOf(at.Key("zone"), "zone", s.Zone, slices.Compact(zones))
	}
}

// checkChoice checks how a step picks its nodes.
func (c *stepChecker) checkChoice(at yamldoc.Value, s *Step) {
	c.checkPlace(at, s, s.Do == Upgrade)
	count, share := at.Key("count"), at.Key("share")
	switch {
	case count.Exists() && share.Exists():
		share.Problemf("count says how many already: remove one of them")
	case count.Exists():
		within(count, s.Count, 1, maxNodes)
	case share.Exists():
		if s.Share <= 0 || s.Share > 1 {
			share.Problemf("%v is out of range: give more than 0 and up to 1, such as 0.25 for a quarter", s.Share)
		}
	case s.Pool == "" && s.Zone == "" && s.Do != Upgrade:
		at.Problemf("say which nodes to %s: give pool, zone, count or share", s.Do)
	}
}

func (c *stepChecker) checkNodeTimes(at yamldoc.Value, s *Step) {
	if s.Do == Fail || s.Do == Drain {
		if at.Key("for").Exists() {
			checkDuration(at.Key("for"), s.For.Duration)
		}
	}
	if s.Do == Fail {
		if s.Toleration == nil {
			s.Toleration = &metav1.Duration{Duration: defaultToleration}
		}
		checkDelay(at.Key("toleration"), s.Toleration.Duration)
	}
	if s.Do == Drain || s.Do == Upgrade {
		if orDefault(at.Key("timeout"), &s.Timeout, c.Load.Timeout); at.Key("timeout").Exists() {
			checkDuration(at.Key("timeout"), s.Timeout.Duration)
		}
	}
	if s.Do == Upgrade {
		orDefault(at.Key("surge"), &s.Surge, 1)
		within(at.Key("surge"), s.Surge, 1, maxNodes)
		checkDelay(at.Key("boot"), s.Boot.Duration)
	}
}
