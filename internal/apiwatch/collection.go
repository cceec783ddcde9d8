package apiwatch

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/protofield"
)

// These fields are in the same place in the list of every built-in kind.
var (
	listVersion  = protofield.In[corev1.PodList]("metadata.resourceVersion")
	listContinue = protofield.In[corev1.PodList]("metadata.continue")
	listItems    = protofield.In[corev1.PodList]("items")
)

// unwrap takes an object out of the envelope in which a server sends it.
func unwrap(body []byte) []byte {
	return protofield.Path{2}.Bytes(bytes.TrimPrefix(body, []byte("k8s\x00")))
}

// NewClient speaks protobuf without a rate limit, over connections that no other client shares.
// fakeapi's faults spare it.
func NewClient(api *rest.Config) (rest.Interface, error) {
	api = rest.CopyConfig(api)
	api.ContentType, api.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
	api.DisableCompression, api.QPS, api.WarningHandler = true, -1, rest.NoWarnings{}
	api.UserAgent = apiext.CoordinatorAgent
	api.Dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	client, err := corev1client.NewForConfig(api)
	if err != nil {
		return nil, err
	}
	return client.RESTClient(), nil
}

// Collection is the objects of one resource.
type Collection struct {
	Client   rest.Interface
	Resource schema.GroupVersionResource
	// Namespace and the selectors narrow it, unless they are empty.
	Namespace, Labels, Fields string
}

// Request begins a request to the collection, without its selectors.
func (c Collection) Request(verb string) *rest.Request {
	request := c.Client.Verb(verb)
	if c.Resource.Group != "" {
		request.AbsPath("/apis", c.Resource.Group, c.Resource.Version)
	}
	return request.NamespaceIfScoped(c.Namespace, c.Namespace != "").Resource(c.Resource.Resource)
}

func (c Collection) get() *rest.Request {
	return c.Request("GET").VersionedParams(&metav1.ListOptions{LabelSelector: c.Labels, FieldSelector: c.Fields}, scheme.ParameterCodec)
}

// List returns the objects as they are now, and the version that they are at.
func (c Collection) List(ctx context.Context) (objects [][]byte, version string, err error) {
	const pageSize, patience = "2000", time.Minute
	for next := ""; ; {
		request := c.get().Param("limit", pageSize).Timeout(patience)
		if next != "" {
			request.Param("continue", next)
		}
		page, err := Answer(ctx, request)
		if err != nil {
			return nil, "", fmt.Errorf("list %s: %w", c.Resource.Resource, err)
		}
		if version = string(listVersion.Bytes(page)); version == "" {
			return nil, "", fmt.Errorf("list %s: the answer is not a list in protobuf", c.Resource.Resource)
		}
		objects = slices.AppendSeq(objects, listItems.Each(page))
		if next = string(listContinue.Bytes(page)); next == "" {
			return objects, version, nil
		}
	}
}

// Answer sends the request, and returns the bare object or the server's own error.
func Answer(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := request.Do(ctx)
	body, _ := result.Raw()
	return unwrap(body), result.Error()
}
