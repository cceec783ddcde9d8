package controllers

import (
	"github.com/podstorm/podstorm/fakeapi/internal/controllers/budgets"
	"github.com/podstorm/podstorm/fakeapi/internal/controllers/collector"
	"github.com/podstorm/podstorm/fakeapi/internal/controllers/nodes"
	"github.com/podstorm/podstorm/fakeapi/internal/controllers/volumes"
	"github.com/podstorm/podstorm/fakeapi/internal/controllers/workloads"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// All returns a maker for each controller. Each comes before those that act on its writes, so that they settle soon.
func All(s *store.Store, r *registry.Registry) (makers []func() reconcile.Controller) {
	for _, create := range []func(*store.Store, *registry.Registry) reconcile.Controller{
		nodes.NewTaints, nodes.NewStrays, collector.New,
		workloads.NewDeployments, workloads.NewReplicaSets, workloads.NewDaemonSets, workloads.NewJobs,
		volumes.NewEphemeral, volumes.NewBinder, budgets.New,
	} {
		makers = append(makers, func() reconcile.Controller { return create(s, r) })
	}
	return makers
}
