package foreign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Admit returns the profile as it can run beside the server's own work, and describes
// the server in run. It creates nothing, and fails with what stands in the way.
func (s *Server) Admit(ctx context.Context, p *profile.Profile, run *result.Run) (*profile.Profile, error) {
	if err := s.checkPermissions(ctx, p); err != nil {
		return nil, err
	}
	if err := s.refuseLeftovers(ctx); err != nil {
		return nil, err
	}
	others, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	team := slices.Max(p.Sweep.Workers) > 1
	if s.checksBindings, err = s.offers(ctx, apiext.CheckedResource); err != nil && team {
		return nil, fmt.Errorf("ask whether the server checks bindings, as several workers need: %w", err)
	}
	staged, err := s.run.Profile(p)
	if s.facts.Kind == kubernetesKind && !s.controllers && slices.ContainsFunc(p.Objects, needsBinding) {
		err = errors.Join(err, errors.New("it has volume claims, and the server has no controller manager to bind them: start one, or leave them out"))
	}
	if team && !s.checksBindings {
		err = errors.Join(err, errors.New("the server does not check bindings, so all workers but one would stand by: use --workers 1"))
	}
	if err != nil {
		return nil, cli.WithCode(cli.BadInput, fmt.Errorf("the profile %s cannot run on this API server: %w", p.Name, err))
	}
	largest, err := scenario.Build(staged, slices.MaxFunc(p.Cells(), func(a, b sweep.Point) int { return cmp.Compare(a.Nodes, b.Nodes) }))
	if err != nil {
		return nil, err
	}
	if err := s.checkBystanders(ctx, largest.Nodes, others); err != nil {
		return nil, err
	}
	run.APIServer, run.Warnings = new(s.facts), append(run.Warnings, s.warnings(p)...)
	return staged, nil
}

// survey learns how much isolation the server needs, and returns its nodes.
func (s *Server) survey(ctx context.Context) (others []*header, err error) {
	if s.controllers, err = s.isManaged(ctx, metav1.NamespaceDefault); err != nil {
		return nil, err
	}
	if others, err = list[header](ctx, s.all(nodes, "")); err != nil {
		return nil, err
	}
	// A cluster with controllers may grow nodes for pods that wait.
	s.run.NodeSelector = len(others) > 0 || s.controllers
	s.facts.OtherNodes, s.facts.NodeSelector, s.facts.Heartbeats = len(others), s.run.NodeSelector, s.controllers
	classes, err := list[schedulingv1.PriorityClass](ctx, s.all(priorityClasses, ""))
	s.run.DefaultPriority = slices.ContainsFunc(classes, func(class *schedulingv1.PriorityClass) bool { return class.GlobalDefault })
	for _, class := range classes {
		s.run.LowestPriority = min(s.run.LowestPriority, class.Value)
	}
	return others, err
}

func (s *Server) warnings(p *profile.Profile) (warnings []string) {
	if s.facts.NodeSelector {
		warnings = append(warnings, "every pod has a node selector to keep it off real nodes, which costs the scheduler time")
	}
	if n := s.facts.OtherNodes; n > 0 {
		warnings = append(warnings, fmt.Sprintf("the cluster's own nodes (%d) count towards percentageOfNodesToScore, and are searched too", n))
	}
	if s.facts.Kind == kubernetesKind && has[*policyv1.PodDisruptionBudget](p) {
		warnings = append(warnings, "no pod becomes ready on this API server, so its disruption budgets allow no disruption")
	}
	return warnings
}

func has[T apikinds.Object](p *profile.Profile) bool {
	return slices.ContainsFunc(p.Objects, func(object apikinds.Object) bool {
		_, is := object.(T)
		return is
	})
}
