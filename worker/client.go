package worker

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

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
	http    *http.Client
	batches bool // the server binds in batches
}

// connect fails unless the server answers and lets the worker read what it needs.
func connect(ctx context.Context, base *rest.Config, settings schedconfig.Settings) (*client, error) {
	config := clientConfig(base, settings)
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("client for API server %s: %w", base.Host, err)
	}
	core, err := corev1client.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("client for API server %s: %w", base.Host, err)
	}
	c := &client{CoreV1Client: core, http: httpClient}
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

func (c *client) close() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

func (c *client) probe(ctx context.Context) error {
	for _, resource := range []string{"nodes", "pods"} {
		request := c.RESTClient().Get().Resource(resource).Param("limit", "1")
		if err := request.Timeout(connectTimeout).Do(ctx).Error(); err != nil {
			return err
		}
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
	c.batches = slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == apiext.BatchResource })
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
		return fmt.Errorf("API server %s denied access; give the user the role system:kube-scheduler: %w", host, err)
	}
	return fmt.Errorf("cannot use API server %s; check that it runs at that address: %w", host, err)
}
