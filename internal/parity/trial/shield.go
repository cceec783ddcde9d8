package trial

import (
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
)

// shield stands between kube-scheduler and the API server, so that judging a pod changes nothing.
type shield struct {
	server *httputil.ReverseProxy
	binds  bool
}

func (s shield) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	binding := strings.HasSuffix(r.URL.Path, "/binding")
	switch {
	case r.Method == http.MethodGet:
		// A list at version 0 may come from a cache that lags.
		if query := r.URL.Query(); !query.Has("watch") {
			query.Del("resourceVersion")
			r.URL.RawQuery = query.Encode()
		}
		s.server.ServeHTTP(w, r)
	case binding && s.binds:
		s.server.ServeHTTP(w, r)
	case binding, r.Method == http.MethodPut:
		// A refusal makes the scheduler forget the pod and the volumes that it assumed.
		http.Error(w, "refused for the test", http.StatusForbidden)
	default:
		// Evictions, conditions and events seem to succeed, or they would be tried again.
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	}
}
