package fakeapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers"
	"github.com/podstorm/podstorm/fakeapi/internal/faults"
	"github.com/podstorm/podstorm/fakeapi/internal/kubelets"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/rest"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Server is a running API server.
type Server struct {
	address     *net.TCPAddr
	credentials credentials
	store       *store.Store
	registry    *registry.Registry
	controllers *reconcile.Set
	metrics     metrics

	// closers undo Start, and run last to first.
	closers   []func() error
	closeOnce sync.Once
	closeErr  error
}

// Start returns a server that is ready for requests. The context bounds only the start.
func Start(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{metrics: newMetrics()}
	if err := s.start(ctx, opts); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, opts Options) (err error) {
	if k := opts.KubeletSettings; k.PullRate < 0 || k.ImageSize < 0 || k.StartTime < 0 {
		return fmt.Errorf("KubeletSettings has a negative value in %+v: give more, or 0 for the default", k)
	}
	if opts.Listen == "" {
		opts.Listen = "127.0.0.1:0"
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", opts.Listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address", err)
	}
	s.address = listener.Addr().(*net.TCPAddr)
	s.onClose(func() error { _ = listener.Close(); return nil })

	if opts.DataDir == "" {
		if opts.DataDir, err = os.MkdirTemp("", "fakeapi-"); err != nil {
			return err
		}
		s.onClose(func() error { return os.RemoveAll(opts.DataDir) })
	}
	client, err := s.reachEtcd(ctx, opts)
	if err != nil {
		return err
	}
	s.onClose(func() error { _ = client.Close(); return nil })
	if s.credentials, err = loadOrCreateCredentials(opts.DataDir); err != nil {
		return err
	}
	// The store comes last: a server that cannot start must not fence off one that works.
	if err := s.openStore(ctx, client, opts); err != nil {
		return err
	}
	if s.registry, err = registry.New(ctx, s.store, opts.Kubelets); err != nil {
		return err
	}
	makers := controllers.All(s.store, s.registry)
	if opts.Kubelets {
		makers = append(makers, func() reconcile.Controller { return kubelets.New(s.store, s.registry, opts.KubeletSettings) })
	}
	s.controllers = reconcile.Start(s.registry, makers...)
	s.onClose(func() error { s.controllers.Close(); return nil })
	s.serve(listener)
	return nil
}

func (s *Server) openStore(ctx context.Context, client *clientv3.Client, opts Options) (err error) {
	prefix := keyspace.Default
	if opts.EtcdPrefix != "" {
		prefix = keyspace.NewPrefix(opts.EtcdPrefix)
	}
	s.store, err = store.Open(ctx, store.Options{KV: client, Prefix: prefix, KeepJournal: opts.KeepJournal})
	if errors.Is(err, rpctypes.ErrPermissionDenied) {
		return fmt.Errorf("%w: give an --etcd-user that may read and write %s", err, prefix)
	}
	if err != nil {
		return err
	}
	s.onClose(func() error { s.store.Close(); return nil })
	return nil
}

func (s *Server) reachEtcd(ctx context.Context, opts Options) (*clientv3.Client, error) {
	if len(opts.Etcd) > 0 {
		return opts.etcdAccess().Connect(ctx)
	}
	embedded, err := etcd.Start(ctx, filepath.Join(opts.DataDir, "etcd"), "")
	if err != nil {
		return nil, err
	}
	s.onClose(embedded.Close)
	return embedded.Client(), nil
}

func (s *Server) serve(listener net.Listener) {
	// Open watches end with the store, so that their clients look for its successor.
	current, outdate := context.WithCancel(context.Background())
	go func() {
		<-s.store.Done()
		outdate()
	}()
	s.store.Expose(s.metrics.collectors()...)
	server := &http.Server{
		Handler:           s.whileCurrent(s.metrics.counting(faults.Wrap(rest.New(s.registry, s.credentials.Token), s.credentials.Token))),
		BaseContext:       func(net.Listener) context.Context { return current },
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{s.credentials.pair}, MinVersion: tls.VersionTLS12},
		ReadHeaderTimeout: time.Minute,
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: 1000},
		ErrorLog:          log.New(withoutHandshakeNoise{os.Stderr}, "fakeapi: ", log.LstdFlags),
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		// It returns only when the listener is closed.
		_ = server.ServeTLS(listener, "", "")
	}()
	s.onClose(func() error {
		err := server.Close()
		<-ended
		return err
	})
}

// whileCurrent turns every request away once the store has stopped, /readyz too: what is in memory is stale.
func (s *Server) whileCurrent(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-s.store.Done():
			http.Error(w, s.store.Err().Error(), http.StatusServiceUnavailable)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// withoutHandshakeNoise drops the line that net/http logs for every client that hangs up early.
type withoutHandshakeNoise struct{ io.Writer }

func (w withoutHandshakeNoise) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("TLS handshake error")) || bytes.Contains(line, []byte("error reading preface")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}

func (s *Server) onClose(closer func() error) { s.closers = append(s.closers, closer) }

// Settle returns once the controllers and kubelets have acted on every write acknowledged
// so far. It does not wait for what takes time, such as an image pull.
func (s *Server) Settle(ctx context.Context) error { return s.controllers.Settle(ctx) }

// Wait blocks until ctx ends, and returns nil, or until the server can no
// longer write, and says why.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-s.store.Done():
		return s.store.Err()
	}
}

// Close stops the server. Every write that it acknowledged is in etcd.
func (s *Server) Close() error {
	s.closeOnce.Do(func() {
		for _, closer := range slices.Backward(s.closers) {
			s.closeErr = errors.Join(s.closeErr, closer())
		}
	})
	return s.closeErr
}
