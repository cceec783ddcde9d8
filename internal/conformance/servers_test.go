package conformance

import (
	"context"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/realstack"
)

// server is the way to an API server.
type server struct {
	name, host, token string
	// client sends no token of its own, so that a step can leave it out.
	client              *http.Client
	kubectl, kubeconfig string
	started             time.Time
	commands            sync.WaitGroup
	// forget makes every version but the newest too old.
	forget func(context.Context) error
}

func startReal(t *testing.T) *server {
	s := &server{name: realName, started: time.Now()}
	s.kubeconfig = realstack.Start(t).Kubeconfig
	s.forget = func(ctx context.Context) error {
		client, err := etcd.Access{Endpoints: []string{"unix://" + filepath.Join(filepath.Dir(s.kubeconfig), "etcd.sock")}}.Connect(ctx)
		if err != nil {
			return err
		}
		defer client.Close()
		now, err := client.Get(ctx, "any")
		if err == nil {
			_, err = client.Compact(ctx, now.Header.Revision, clientv3.WithCompactPhysical())
		}
		return err
	}
	check(t, s.connect())
	return s
}

func startFake(t *testing.T, name string) *server {
	s := &server{name: name, started: time.Now(), kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	opts, stop := fakeapi.Options{DataDir: t.TempDir(), Kubelets: true}, func() error { return nil }
	// A restart empties the watch cache.
	s.forget = func(ctx context.Context) error {
		if err := stop(); err != nil {
			return err
		}
		api, err := fakeapi.Start(ctx, opts)
		if err != nil {
			return err
		}
		stop = api.Close
		if err := api.WriteKubeconfig(s.kubeconfig); err != nil {
			return err
		}
		return s.connect()
	}
	t.Cleanup(func() { check(t, stop()) })
	check(t, s.forget(t.Context()))
	return s
}

func (s *server) connect() error {
	config, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	if err != nil {
		return err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	s.host, s.token, s.client = config.Host, config.BearerToken, &http.Client{Transport: transport, Timeout: patience}
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
