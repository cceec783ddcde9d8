package observe

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/cli"
)

// Settings say what to serve and where. The zero value serves nothing.
type Settings struct {
	Listen string `json:"listen,omitempty"`
	Pprof  bool   `json:"pprof,omitempty"`
}

// BindFlags adds --metrics-listen and --pprof.
func (s *Settings) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.Listen, "metrics-listen", "", "`address` that serves /metrics, /healthz and /readyz to anyone, such as 127.0.0.1:9090 (default: none)")
	flags.BoolVar(&s.Pprof, "pprof", false, "also serve /debug/pprof/ at --metrics-listen")
}

// Server is one process's endpoint. It is healthy from the start, and ready once told so.
type Server struct {
	// Registry has the Go and process collectors, and takes the role's own.
	Registry *prometheus.Registry

	ready   atomic.Pointer[func(context.Context) error]
	http    *http.Server
	address string
}

// Start serves as settings say. Without an address it returns a Server that
// works but does not listen, so callers need no second path.
func Start(settings Settings) (*Server, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return startOn(settings, registry)
}

// StartGlobal is Start on Prometheus's global registry, where a library such as etcd keeps its metrics.
func StartGlobal(settings Settings) (*Server, error) {
	return startOn(settings, prometheus.DefaultRegisterer.(*prometheus.Registry))
}

func startOn(settings Settings, registry *prometheus.Registry) (*Server, error) {
	s := &Server{Registry: registry}
	s.ReadyWhen(func(context.Context) error { return errors.New("starting") })
	if settings.Listen == "" {
		if settings.Pprof {
			return nil, cli.WithCode(cli.BadInput, errors.New("--pprof needs an address: add --metrics-listen 127.0.0.1:9090"))
		}
		return s, nil
	}
	if _, _, err := net.SplitHostPort(settings.Listen); err != nil {
		return nil, cli.WithCode(cli.BadInput, fmt.Errorf("--metrics-listen takes HOST:PORT, such as 127.0.0.1:9090: %w", err))
	}
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return nil, fmt.Errorf("--metrics-listen: %w", err)
	}
	s.address = listener.Addr().String()
	s.http = &http.Server{Handler: s.routes(settings.Pprof), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.http.Serve(listener) }() // It ends with Close.
	return s, nil
}

func (s *Server) routes(profiles bool) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := (*s.ready.Load())(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	if profiles {
		// cmdline is left out: an argument may hold a password.
		mux.HandleFunc("/debug/pprof/", pprof.Index)
		mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
		mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}
	return mux
}

// Ready makes /readyz answer 200 from now on.
func (s *Server) Ready() { s.ReadyWhen(func(context.Context) error { return nil }) }

// ReadyWhen makes /readyz ask check. Its error is shown to anyone, so it must hold no secret.
func (s *Server) ReadyWhen(check func(context.Context) error) { s.ready.Store(&check) }

// Address is the HOST:PORT that is served, or empty.
func (s *Server) Address() string { return s.address }

// Close stops serving.
func (s *Server) Close() error {
	if s.http == nil {
		return nil
	}
	return s.http.Close()
}
