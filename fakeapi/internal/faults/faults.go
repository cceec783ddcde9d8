package faults

import (
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/pause"
)

type handler struct {
	api   http.Handler
	token string

	replacing sync.Mutex
	current   atomic.Pointer[set]
}

// Wrap puts the faults in front of api. Only those who bear token control them.
func Wrap(api http.Handler, token string) http.Handler {
	h := &handler{api: api, token: token}
	h.current.Store(new(set).next(nil))
	return h
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	faults, watches := h.current.Load(), IsWatch(r)
	switch calm := len(faults.list) == 0 && !watches && r.URL.Path != apiext.FaultsPath; {
	// The API refuses a stranger, who must not use up a cap.
	case calm, !h.authorized(r):
		h.api.ServeHTTP(w, r)
	case r.URL.Path == apiext.FaultsPath:
		h.control(w, r)
	case r.UserAgent() == apiext.CoordinatorAgent:
		h.api.ServeHTTP(w, r)
	default:
		h.hinder(w, r, faults, watches)
	}
}

func (h *handler) authorized(r *http.Request) bool {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return subtle.ConstantTimeCompare([]byte(token), []byte(h.token)) == 1
}

func (h *handler) hinder(w http.ResponseWriter, r *http.Request, faults *set, watches bool) {
	resource := ResourceOf(r.URL.Path)
	if !faults.admits(resource) {
		w.Header().Set("Retry-After", "1")
		refuse(w, apierrors.NewTooManyRequests("Too many requests, please try again later.", 1))
		return
	}
	if watches {
		h.watch(w, r, resource)
		return
	}
	if delay := faults.delay(resource); delay > 0 && r.Method != http.MethodGet {
		if pause.For(r.Context(), delay) != nil {
			return
		}
	}
	h.api.ServeHTTP(w, r)
}

func (h *handler) control(w http.ResponseWriter, r *http.Request) {
	const longestBody = 1 << 20
	if r.Method != http.MethodPut {
		refuse(w, apierrors.NewMethodNotSupported(metav1.SchemeGroupVersion.WithResource("faults").GroupResource(), r.Method))
		return
	}
	var faults []apiext.Fault
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, longestBody))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&faults)
	for i := 0; err == nil && i < len(faults); i++ {
		err = faults[i].Check()
	}
	if err != nil {
		refuse(w, apierrors.NewBadRequest("the body is not a list of faults in JSON: "+err.Error()))
		return
	}
	h.replacing.Lock()
	defer h.replacing.Unlock()
	before := h.current.Load()
	h.current.Store(before.next(faults))
	close(before.replaced)
	w.WriteHeader(http.StatusNoContent)
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.ErrStatus
	status.Kind, status.APIVersion = "Status", "v1"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // A client that has gone needs no answer.
}
