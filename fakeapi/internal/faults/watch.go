package faults

import (
	"context"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podstorm/podstorm/internal/apiext"
)

// IsWatch says that r asks for a watch.
func IsWatch(r *http.Request) bool {
	if r.Method != http.MethodGet || !strings.Contains(r.URL.RawQuery, "watch") {
		return false
	}
	values, asked := r.URL.Query()["watch"]
	return asked && values[0] != "0" && !strings.EqualFold(values[0], "false")
}

// watch serves every watch that a fault may hit later. Until then, that costs it a pointer's load for each write.
func (h *handler) watch(w http.ResponseWriter, r *http.Request, resource string) {
	faults := h.current.Load()
	if faults.has(apiext.DropWatches, resource) {
		refuse(w, apierrors.NewServiceUnavailable("watches are being dropped on request"))
		return
	}
	ctx, drop := context.WithCancel(r.Context())
	defer drop()
	go func() {
		defer drop()
		for !faults.has(apiext.DropWatches, resource) && faults.awaitNext(ctx) {
			faults = h.current.Load()
		}
	}()
	h.api.ServeHTTP(stallable{w, func() bool {
		for {
			if faults := h.current.Load(); !faults.has(apiext.StallWatches, resource) {
				return true
			} else if !faults.awaitNext(ctx) {
				return false
			}
		}
	}}, r.WithContext(ctx))
}

func (s *set) awaitNext(ctx context.Context) bool {
	select {
	case <-s.replaced:
		return true
	case <-ctx.Done():
		return false
	}
}

// stallable holds back a watch's events.
type stallable struct {
	http.ResponseWriter
	// awaitFlow is false if the watch ended first.
	awaitFlow func() bool
}

func (s stallable) Write(events []byte) (int, error) {
	if len(events) > 0 && !s.awaitFlow() {
		return 0, context.Canceled
	}
	return s.ResponseWriter.Write(events)
}

// Unwrap is for http.ResponseController.
func (s stallable) Unwrap() http.ResponseWriter { return s.ResponseWriter }
