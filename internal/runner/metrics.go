package runner

import (
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
)

// RoleMetrics says what the run's own children serve. The zero value serves nothing.
type RoleMetrics struct {
	// FirstPort begins a row of ports on loopback, one for each child.
	FirstPort uint16
	Pprof     bool
}

// metricsPlan has what each member of a role serves, in every cell and after every restart.
type metricsPlan map[string][]observe.Settings

func (p metricsPlan) of(role string, member int) observe.Settings {
	if member >= len(p[role]) {
		return observe.Settings{}
	}
	return p[role][member]
}

// planMetrics deals out the ports and shows them. A role that runs elsewhere leaves its ports unused.
func (o Options) planMetrics() (metricsPlan, error) {
	plan, port := metricsPlan{}, int(o.RoleMetrics.FirstPort)
	if port == 0 {
		return plan, nil
	}
	here, shown := o.localRoles(), ""
	for _, role := range []struct {
		name    string
		members int
		local   bool
	}{
		{roles.API.Name, 1, here.API},
		{roles.Etcd.Name, 1, here.Etcd},
		{roles.NATS.Name, 1, o.Server == nil && o.Services.NATS.URL == ""},
		{roles.Worker.Name, slices.Max(o.Profile.Sweep.Workers), here.Scheduler && slices.Contains(o.Profile.Sweep.Schedulers, sweep.Schedworker)},
		{roles.Generator.Name, o.generators(), !o.onAgents(agent.Generator)},
	} {
		for i := 0; role.local && i < role.members; i++ {
			name := role.name
			if role.members > 1 {
				name += fmt.Sprint(" ", i)
			}
			address, err := freeOnLoopback(port + i)
			if err != nil {
				return nil, fmt.Errorf("--role-metrics-port: no port for %s: %w: choose another first port", name, err)
			}
			plan[role.name] = append(plan[role.name], observe.Settings{Listen: address, Pprof: o.RoleMetrics.Pprof})
			shown += fmt.Sprintf("  %-15s http://%s\n", name, address)
		}
		port += role.members
	}
	if len(plan) == 0 {
		return nil, cli.WithCode(cli.BadInput, errors.New("--role-metrics-port: no process that this run starts on this host could serve there: leave it out, and give agents --role-metrics-listen"))
	}
	paths := "/metrics, /healthz and /readyz"
	if o.RoleMetrics.Pprof {
		paths = "/metrics, /healthz, /readyz and /debug/pprof/"
	}
	fmt.Fprintf(o.Progress, "While a cell runs, its processes serve %s:\n%s", paths, shown)
	return plan, nil
}

func freeOnLoopback(port int) (address string, err error) {
	if port > math.MaxUint16 {
		return "", cli.WithCode(cli.BadInput, fmt.Errorf("%d is past the last port", port))
	}
	address = net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	return address, listener.Close()
}
