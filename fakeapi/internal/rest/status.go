package rest

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var statusType = metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}

func statusError(code int32, reason metav1.StatusReason, message string) error {
	// kubectl counts on details being there, however empty.
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message, Details: &metav1.StatusDetails{}}}
}

func statusOf(err error) metav1.Status {
	known, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		known = apierrors.NewInternalError(err)
	}
	status := known.ErrStatus
	status.TypeMeta = statusType
	return status
}

// writeError answers in JSON, which every client reads whatever it asked for.
func writeError(w http.ResponseWriter, err error) {
	status := statusOf(err)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	writeJSON(w, int(status.Code), status)
}

func writeJSON[T any](w http.ResponseWriter, code int, body T) {
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(code)
	// The bodies always encode, and a client that has gone needs no answer.
	_ = json.NewEncoder(w).Encode(body)
}
