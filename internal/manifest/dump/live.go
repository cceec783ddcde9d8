package dump

import (
	"context"
	"fmt"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apikinds"
)

const (
	pageSize    = "500"
	pageTimeout = 70 * time.Second
)

// Fetch is Read from an API server, to which it writes nothing. It returns the
// plurals of the kinds that the server forbids or lacks, which nodes must not be.
func Fetch(ctx context.Context, base *rest.Config, visit func(apikinds.Object)) (unreadable []string, err error) {
	config := rest.CopyConfig(base)
	config.GroupVersion, config.NegotiatedSerializer = &corev1.SchemeGroupVersion, scheme.Codecs.WithoutConversion()
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.QPS, config.Timeout, config.WarningHandler = -1, pageTimeout, rest.NoWarnings{} // one request at a time is limit enough
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("client for API server %s: %w", base.Host, err)
	}
	if client.Client != nil {
		defer utilnet.CloseIdleConnectionsFor(client.Client.Transport)
	}

	core := corev1.SchemeGroupVersion
	kinds := []apikinds.Kind{{GroupVersionKind: core.WithKind("Node"), Plural: "nodes"}, {GroupVersionKind: core.WithKind("Pod"), Plural: "pods"}}
	for _, kind := range append(kinds, apikinds.Supporting...) {
		switch err := listPages(ctx, client, kind.GroupVersion(), kind.Plural, visit); {
		case kind.Plural != "nodes" && (apierrors.IsForbidden(err) || apierrors.IsNotFound(err)):
			unreadable = append(unreadable, kind.Plural)
		case err != nil:
			return nil, fmt.Errorf("cannot list %s at %s; %s: %w", kind.Plural, base.Host, cureFor(err), err)
		}
	}
	return unreadable, nil
}

func cureFor(err error) string {
	switch {
	case apierrors.IsUnauthorized(err):
		return "check the kubeconfig's token or certificate"
	case apierrors.IsForbidden(err):
		return "ask for the right to list them, or for the output of kubectl get to use instead"
	case apierrors.IsResourceExpired(err):
		return "the list took too long, so try again"
	}
	return "check the kubeconfig's server and certificate-authority"
}

func listPages(ctx context.Context, client *rest.RESTClient, version schema.GroupVersion, plural string, visit func(apikinds.Object)) error {
	root := "/apis"
	if version.Group == "" {
		root = "/api"
	}
	for next := ""; ; {
		request := client.Get().AbsPath(path.Join(root, version.String(), plural)).Param("limit", pageSize)
		if plural == "pods" {
			request.Param("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed")
		}
		if next != "" {
			request.Param("continue", next)
		}
		page, err := request.Do(ctx).Get()
		if err != nil {
			return err
		}
		err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			object, is := item.(apikinds.Object)
			if !is {
				return fmt.Errorf("the list holds a %T", item)
			}
			object.SetManagedFields(nil)
			visit(object)
			return nil
		})
		if err != nil {
			return err
		}
		if next, err = meta.NewAccessor().Continue(page); err != nil || next == "" {
			return err
		}
	}
}
