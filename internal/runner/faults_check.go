package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// checkFaults refuses the faults that this run could not bring about.
func (o Options) checkFaults() error {
	var problems []error
	for i, f := range o.Profile.Faults {
		refuse := func(role, why, cure string) {
			if why != "" {
				name := strings.TrimSpace(string(f.Kind) + " " + role)
				problems = append(problems, fmt.Errorf("the profile %s: faults[%d], %q, cannot be carried out: %s, or %s", o.Profile.Name, i, name, why, cure))
			}
		}
		for _, role := range f.Roles {
			refuse(role, o.outOfReach(role), "list the fault's roles without "+role)
		}
		if len(f.Roles) == 0 {
			refuse(f.Role, o.outOfReach(f.Role), "remove the fault")
			refuse(f.Role, o.lacksTeam(f), "have it hit member 0 and give it a length")
		}
	}
	return errors.Join(problems...)
}

// outOfReach says why no fault can hit a role, and what would let it. The empty role is the API.
func (o Options) outOfReach(role string) string {
	switch {
	case o.Server != nil && role != profile.SchedulerRole:
		return "on an existing API server only the scheduler can be hit: leave out --kubeconfig"
	case role == profile.EtcdRole && len(o.Services.Etcd.Endpoints) > 0:
		return "the run was given its etcd: leave out --etcd and its variable"
	case role == profile.NATSRole && o.Services.NATS.URL != "":
		return "the run was given its NATS: leave out --nats and its variable"
	}
	return ""
}

// lacksTeam says so if a fault counts on several workers, and a cell has another scheduler.
func (o Options) lacksTeam(f profile.Fault) string {
	schedulers := o.Profile.Sweep.Schedulers
	lone := slices.IndexFunc(schedulers, func(name string) bool { return name != sweep.Schedworker })
	if lone < 0 || f.Role != profile.SchedulerRole || f.Member == 0 && f.For.Duration > 0 {
		return ""
	}
	return fmt.Sprintf("it needs several workers, and %s is one process: use --scheduler %s", schedulers[lone], sweep.Schedworker)
}
