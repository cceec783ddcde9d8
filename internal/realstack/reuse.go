package realstack

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/etcd"
)

// keyNames holds the kinds that etcd does not file under their plural.
var keyNames = map[string]string{"nodes": "minions", "replicationcontrollers": "controllers", "services": "services/specs"}

// Erase removes every object of these kinds from etcd, where no finalizer or grace period holds them.
func (c *Cluster) Erase(tb testing.TB, kinds ...apikinds.Kind) {
	tb.Helper()
	client, err := etcd.Access{Endpoints: []string{c.etcd}}.Connect(tb.Context())
	must(tb, err)
	defer client.Close()
	for _, kind := range kinds {
		name, odd := keyNames[kind.Plural]
		if !odd {
			name = kind.Plural
		}
		_, err := client.Delete(tb.Context(), "/registry/"+name+"/", clientv3.WithPrefix())
		must(tb, err)
	}
}

// Behind returns the cluster as seen through a handler on loopback, which is given the way
// to the API server. That way adds no credentials: callers still need the token.
func (c *Cluster) Behind(tb testing.TB, handler func(server *httputil.ReverseProxy) http.Handler) (view *Cluster, stop func()) {
	tb.Helper()
	target, err := url.Parse(c.REST.Host)
	must(tb, err)
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}
	// A client that is killed breaks its watches, which is not worth a line each.
	quiet := log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(handler(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport,
		ErrorLog:  quiet,
	}))
	front.EnableHTTP2, front.Config.ErrorLog = true, quiet
	front.StartTLS()
	view = &Cluster{dir: c.dir, etcd: c.etcd, server: c.server, Kubeconfig: filepath.Join(c.dir, "behind.kubeconfig")}
	view.connect(tb, front.URL, c.REST.BearerToken)
	return view, func() {
		front.CloseClientConnections()
		front.Close()
		transport.CloseIdleConnections()
	}
}
