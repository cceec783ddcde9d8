package foreign

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/pause"
)

const (
	// clients is how many requests are open at once, except in a storm at a fixed rate.
	clients = 32
	// requestTimeout outlasts kube-apiserver's own limit, after which a write can no longer happen.
	requestTimeout = 70 * time.Second
	// lastAnswers is how long writes under way may take once their cell has ended.
	lastAnswers = 5 * time.Second
)

func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for _, item := range items {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return do(ctx, item)
		})
	}
	return group.Wait()
}

// passing says that the server was busy or did not answer. A write may have happened all the same.
func passing(err error) bool {
	var status apierrors.APIStatus
	// Admission hears of a new class a moment after it is stored.
	early := errors.As(err, &status) && strings.Contains(status.Status().Message, "no PriorityClass with name "+runPrefix)
	return early || apiwatch.BusyOrAway(err)
}

// persist repeats try until it has an answer or ctx ends. A request under way is heard out,
// since a write that was abandoned could be committed after the cleanup has looked.
func persist(ctx context.Context, try func(context.Context) error) error {
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 2*time.Second) {
		request, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		stop := context.AfterFunc(ctx, func() { time.AfterFunc(lastAnswers, cancel) })
		err := try(request)
		stop()
		if cancel(); !passing(err) {
			return err
		}
		asked, _ := apierrors.SuggestsClientDelay(err)
		if cause := pause.For(ctx, max(wait, time.Duration(asked)*time.Second)+rand.N(wait)); cause != nil {
			return fmt.Errorf("%w, after: %w", cause, err)
		}
	}
}

// create makes the object once, with the run's label, and returns it as stored. It returns
// nil if done, which it asks before each attempt, says that an earlier one took effect.
func (c *Cluster) create(ctx context.Context, collection apiwatch.Collection, object apikinds.Object, done func() bool) (stored []byte, err error) {
	c.run.Mark(object)
	collection.Namespace = object.GetNamespace()
	taken := false
	err = persist(ctx, func(ctx context.Context) (err error) {
		if stored = nil; done != nil && done() {
			return nil
		}
		if !taken {
			stored, err = apiwatch.Answer(ctx, collection.Request(http.MethodPost).Body(object).MaxRetries(0))
			taken = apierrors.IsAlreadyExists(err)
		}
		if taken {
			stored, err = apiwatch.Answer(ctx, collection.Request(http.MethodGet).Name(object.GetName()))
		}
		if passing(err) {
			c.retries.Add(1)
			c.trouble.Store(new("the API server's last error: " + err.Error()))
		}
		return err
	})
	var existing header
	if err == nil && taken && stored != nil && (existing.Unmarshal(stored) != nil || existing.Labels[isolate.Label] != c.run.ID) {
		err = errors.New("it exists already, and is not this run's: rename it in the profile")
	}
	if err != nil {
		return nil, fmt.Errorf("create %s: %w", path.Join(collection.Resource.Resource, object.GetNamespace(), object.GetName()), err)
	}
	return stored, nil
}
