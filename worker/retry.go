package worker

import (
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podstorm/podstorm/internal/pause"
)

const (
	minPause = 50 * time.Millisecond
	maxPause = time.Second
)

// persist repeats a request that gets no verdict, but only a few times.
func persist(ctx context.Context, request func(context.Context) error) error {
	for delay := minPause; ; delay *= 2 {
		limited, cancel := context.WithTimeout(ctx, requestTimeout)
		err := request(limited)
		cancel()
		if err == nil || isFinal(err) || delay > maxPause || pause.For(ctx, retryAfter(err, delay)) != nil {
			return err
		}
	}
}

// retryAfter is delay, or longer if the server asked for that.
func retryAfter(err error, delay time.Duration) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return max(delay, time.Duration(seconds)*time.Second)
}

// isFinal reports whether err is the server's refusal: nothing was written,
// and the same request would meet it again.
func isFinal(err error) bool {
	code := statusCode(err)
	return code >= http.StatusBadRequest && code < http.StatusInternalServerError &&
		code != http.StatusRequestTimeout && code != http.StatusTooManyRequests
}

// statusCode is 0 for an error that is not the server's answer.
func statusCode(err error) int32 {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return status.ErrStatus.Code
	}
	return 0
}
