// Package controllers does the part of kube-controller-manager's work that scheduling needs.
package controllers

import (
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// All returns a maker for each controller.
func All(s *store.Store, r *registry.Registry) []func() reconcile.Controller {
	return []func() reconcile.Controller{
		func() reconcile.Controller { return newVolumes(s, r) },
		func() reconcile.Controller { return newBudgets(s) },
	}
}
