package worker

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	eventsv1client "k8s.io/client-go/kubernetes/typed/events/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

const (
	connectTimeout = 5 * time.Second
	// requestTimeout outlasts kube-apiserver's own limit, after which a write can no longer happen.
	requestTimeout = 70 * time.Second
)

// client is the worker's connection to the API server.
type client struct {
	*corev1client.CoreV1Client
	// These have rate limits of their own, so that they never use up that of the bindings.
	reports *corev1client.CoreV1Client
	events  *eventsv1client.EventsV1Client
	leases  *coordinationv1client.CoordinationV1Client

	dialer       *connrotation.Dialer
	batches      bool // the server binds in batches
	checks       bool // and can check them
	eventBatches bool
}

// connect fails unless the server answers and lets the worker read what it needs.
func connect(ctx context.Context, base *rest.Config, settings schedconfig.Settings) (*client, error) {
	config := clientConfig(base, settings)
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	dialer := connrotation.NewDialer(config.Dial)
	config.Dial = dialer.DialContext
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("client for API server %s: %w", base.Host, err)
	}
	core, coreErr := corev1client.NewForConfigAndClient(config, httpClient)
	reports, reportsErr := corev1client.NewForConfigAndClient(config, httpClient)
	events, eventsErr := eventsv1client.NewForConfigAndClient(config, httpClient)
	unlimited := rest.CopyConfig(config) // a late renewal would cost the worker its pods
	unlimited.QPS, unlimited.RateLimiter = -1, nil
	leases, leasesErr := coordinationv1client.NewForConfigAndClient(unlimited, httpClient)
	if err := cmp.Or(coreErr, reportsErr, eventsErr, leasesErr); err != nil {
		return nil, fmt.Errorf("client for API server %s: %w", base.Host, err)
	}
	c := &client{CoreV1Client: core, reports: reports, events: events, leases: leases, dialer: dialer}
	if err := c.probe(ctx); err != nil {
		c.close()
		return nil, describeRefusal(base.Host, err)
	}
	return c, nil
}

func clientConfig(base *rest.Config, settings schedconfig.Settings) *rest.Config {
	config := rest.CopyConfig(base)
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.Timeout = 0 // it would cut watches short
	config.DisableCompression = true
	if config.UserAgent == "" {
		config.UserAgent = "schedworker"
	}
	switch {
	case settings.QPS != 0:
		config.QPS, config.Burst, config.RateLimiter = settings.QPS, settings.Burst, nil
	case config.QPS == 0:
		config.QPS = -1
	}
	return config
}

// close cannot go by which connections are idle: a cancelled watch leaves its own a moment later.
func (c *client) close() { c.dialer.CloseAll() }

// groupReader starts requests to any built-in API group.
type groupReader struct {
	api     *client
	version schema.GroupVersion
}

func (g groupReader) Get() *rest.Request {
	if g.version.Group == "" {
		return g.api.RESTClient().Get()
	}
	return g.api.RESTClient().Get().AbsPath("/apis", g.version.Group, g.version.Version)
}

func (c *client) probe(ctx context.Context) error {
	var probes errgroup.Group
	resources := []schema.GroupVersionResource{podResource}
	for _, source := range sources() {
		resources = append(resources, source.resourceID())
	}
	for _, resource := range resources {
		probes.Go(func() error {
			request := groupReader{c, resource.GroupVersion()}.Get().Resource(resource.Resource).Param("limit", "1")
			if err := request.Throttle(nil).Timeout(connectTimeout).Do(ctx).Error(); err != nil {
				return fmt.Errorf("listing %s: %w", resource.Resource, err)
			}
			return nil
		})
	}
	if err := probes.Wait(); err != nil {
		return err
	}

	request := c.RESTClient().Get().AbsPath(apiext.GroupPath).SetHeader("Accept", runtime.ContentTypeJSON)
	body, err := request.Timeout(connectTimeout).DoRaw(ctx)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return err
	}
	var list metav1.APIResourceList
	if err := json.Unmarshal(body, &list); err != nil {
		return fmt.Errorf("reading %s: %w", apiext.GroupPath, err)
	}
	offers := func(resource string) bool {
		return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == resource })
	}
	c.batches, c.eventBatches = offers(apiext.BatchResource), offers(apiext.EventBatchResource)
	c.checks = c.batches && offers(apiext.CheckedResource)
	return nil
}

func describeRefusal(host string, err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return fmt.Errorf("API server %s is not trusted; check the kubeconfig's certificate-authority and tls-server-name: %w", host, err)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("API server %s refused the credentials; check the kubeconfig's token or certificate: %w", host, err)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("API server %s denied access; give the user the roles system:kube-scheduler and system:volume-scheduler: %w", host, err)
	}
	return fmt.Errorf("cannot use API server %s; check that it runs at that address: %w", host, err)
}
