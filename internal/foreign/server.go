package foreign

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	fakeapiKind    = "fakeapi"
	kubernetesKind = "kube-apiserver"
	// answerTimeout is for the small questions asked before a run.
	answerTimeout = 10 * time.Second
)

// Server is an API server, as one run uses it.
type Server struct {
	access *kubeconfig.Access
	// watcher has its own connection, so that no event waits behind the storm.
	client, watcher rest.Interface
	// lanes are the connections of a storm.
	lanes []rest.Interface
	facts result.APIServer
	// controllers says that a kube-controller-manager acts on the cluster.
	controllers    bool
	checksBindings bool
	run            isolate.Run
}

// Connect asks the server what it is, and changes nothing.
func Connect(ctx context.Context, access *kubeconfig.Access) (s *Server, err error) {
	s = &Server{access: access, run: isolate.Run{ID: newRunID()}}
	if s.client, err = s.newClient(); err == nil {
		s.watcher, err = s.newClient()
	}
	if err == nil {
		err = s.identify(ctx)
	}
	switch host := access.REST.Host; {
	case apierrors.IsUnauthorized(err):
		return nil, fmt.Errorf("the API server at %s refused the credentials: renew them, or choose another --context", host)
	case err != nil:
		return nil, fmt.Errorf("cannot use the API server at %s; check that it runs, and the kubeconfig's address and certificates: %w", host, err)
	}
	return s, nil
}

func (s *Server) newClient() (rest.Interface, error) {
	config := rest.CopyConfig(s.access.REST)
	config.UserAgent = "podstorm"
	return apiwatch.NewClient(config)
}

func askVersion(ctx context.Context, client rest.Interface) ([]byte, error) {
	return client.Get().AbsPath("/version").SetHeader("Accept", runtime.ContentTypeJSON).Timeout(answerTimeout).DoRaw(ctx)
}

func (s *Server) identify(ctx context.Context) error {
	body, err := askVersion(ctx, s.client)
	if err != nil {
		return err
	}
	var info version.Info
	if json.Unmarshal(body, &info) != nil || info.GitVersion == "" {
		return fmt.Errorf("%s/version is not that of Kubernetes", s.access.REST.Host)
	}
	s.facts = result.APIServer{Kind: kubernetesKind, Version: info.GitVersion}
	if strings.HasSuffix(info.GitVersion, "+podstorm") {
		s.facts.Kind = fakeapiKind
	}
	return nil
}

// offers looks for one of Podstorm's extensions in discovery. As for a worker, one that it may not see is not there.
func (s *Server) offers(ctx context.Context, resource string) (bool, error) {
	body, err := s.client.Get().AbsPath(apiext.GroupPath).SetHeader("Accept", runtime.ContentTypeJSON).Timeout(answerTimeout).DoRaw(ctx)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return false, nil
	}
	var offered metav1.APIResourceList
	if err == nil {
		err = json.Unmarshal(body, &offered)
	}
	return slices.ContainsFunc(offered.APIResources, func(r metav1.APIResource) bool { return r.Name == resource }), err
}

// ChecksBindings says whether the server checks bindings, and so counts its refusals. It is known after Admit.
func (s *Server) ChecksBindings() bool { return s.checksBindings }

func (s *Server) String() string {
	return fmt.Sprintf("%s at %s (context %s)", s.facts, s.access.REST.Host, s.access.Context())
}

// NameInProfile is what the profile calls a scheduler that the run has renamed.
func (s *Server) NameInProfile(schedulerName string) string { return s.run.Original(schedulerName) }

// all is the resource's objects in a namespace, or in all of them.
func (s *Server) all(resource schema.GroupVersionResource, namespace string) apiwatch.Collection {
	return apiwatch.Collection{Client: s.client, Resource: resource, Namespace: namespace}
}

func (s *Server) labelled(resource schema.GroupVersionResource, selector string) apiwatch.Collection {
	return apiwatch.Collection{Client: s.client, Resource: resource, Labels: selector}
}

// ours selects this run's objects.
func (s *Server) ours() string { return isolate.Label + "=" + s.run.ID }

// isManaged says whether a controller manager has been at the namespace: it gives each a service account.
func (s *Server) isManaged(ctx context.Context, namespace string) (bool, error) {
	err := s.all(serviceAccounts, namespace).Request(http.MethodGet).Name("default").Timeout(answerTimeout).Do(ctx).Error()
	return err == nil, unlessNotFound(err)
}

func unlessNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
