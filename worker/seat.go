package worker

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/schedconfig"
)

// seat says where a worker meets its peers: those with the same scheduler names and lease.
type seat struct {
	worker           string // new at each start
	team             string
	namespace, lease string
	elect            bool
	log              *slog.Logger
}

func seatOf(opts Options, settings schedconfig.Settings, log *slog.Logger) seat {
	var names []string
	for _, profile := range settings.Profiles {
		names = append(names, profile.SchedulerName)
	}
	slices.Sort(names)
	election := settings.Election
	team := fmt.Sprintf("%016x", hashOf(election.Name+" "+strings.Join(names, " ")))
	lease := "schedworker-" + team
	if slices.Contains(names, corev1.DefaultSchedulerName) {
		// It keeps kube-scheduler off the same pods, and is the only Lease that its role may update.
		lease = "kube-scheduler"
	}
	return seat{
		worker:    fmt.Sprintf("schedworker-%016x", rand.Uint64()),
		team:      team,
		namespace: cmp.Or(election.Namespace, metav1.NamespaceSystem),
		lease:     cmp.Or(election.Name, lease),
		elect:     !election.Off || opts.Team.Size > 1,
		log:       log,
	}
}

// take keeps s up to date until ctx ends, and then gives the seat up.
func (at seat) take(ctx context.Context, api *client, s *standing, tasks *sync.WaitGroup) error {
	switch {
	case api.checks:
		return joinTeam(ctx, api, at, s, tasks)
	case at.elect:
		return standForElection(ctx, api, at, s, tasks)
	}
	s.set(alone)
	return nil
}
