package foreign

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

var accessReviews = authorizationv1.SchemeGroupVersion.WithResource("selfsubjectaccessreviews")

// permissions are what loadgen and the scheduler need for the profile, in all namespaces.
func permissions(p *profile.Profile) (needed []authorizationv1.ResourceAttributes) {
	need := func(resource schema.GroupVersionResource, subresource string, verbs ...string) {
		for _, verb := range verbs {
			needed = append(needed, authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource, Subresource: subresource})
		}
	}
	for _, resource := range append(creatable(), daemonSets, events) {
		need(resource, "", "get", "list", "watch")
	}
	need(cronJobs, "", "list")
	written := []schema.GroupVersionResource{pods, nodes, namespaces, serviceAccounts, leases, events, priorityClasses}
	if slices.ContainsFunc(p.Cluster.Pools, func(pool profile.Pool) bool { return len(pool.VolumeLimits) > 0 }) {
		written = append(written, resourceOf("csinodes"))
	}
	for _, kind := range apikinds.Supporting {
		if resource := resourceOf(kind.Plural); !slices.Contains(written, resource) && slices.ContainsFunc(p.Objects, func(o apikinds.Object) bool { return kind.Holds(o) }) {
			written = append(written, resource)
		}
	}
	for _, resource := range written {
		need(resource, "", "create", "update", "patch", "delete")
	}
	need(pods, "binding", "create")
	need(pods, "status", "patch")
	need(namespaces, "finalize", "update")
	return needed
}

// checkPermissions passes on a server that reviews none, such as fakeapi.
func (s *Server) checkPermissions(ctx context.Context, p *profile.Profile) error {
	var mu sync.Mutex
	denied := map[string][]string{}
	err := each(ctx, permissions(p), func(ctx context.Context, wanted authorizationv1.ResourceAttributes) error {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &wanted}}
		review.SetGroupVersionKind(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"))
		err := s.all(accessReviews, "").Request(http.MethodPost).Body(review).Timeout(answerTimeout).Do(ctx).Into(review)
		if err == nil && !review.Status.Allowed {
			mu.Lock()
			defer mu.Unlock()
			resource := path.Join(wanted.Resource, wanted.Subresource)
			denied[resource] = append(denied[resource], wanted.Verb)
		}
		return unlessNotFound(err)
	})
	if err != nil {
		return fmt.Errorf("ask %s for the user's permissions; check the kubeconfig's credentials: %w", s, err)
	}
	var lines []string
	for resource, verbs := range denied {
		slices.Sort(verbs)
		lines = append(lines, "\n  "+resource+": "+strings.Join(verbs, ", "))
	}
	if slices.Sort(lines); len(lines) > 0 {
		return fmt.Errorf("%s denies the user these permissions; grant them in all namespaces, or choose another --context:%s", s, strings.Join(lines, ""))
	}
	return nil
}
