package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apiext"
)

// post turns off client-go's own retries, which would hide an unknown outcome from the binder.
func (c *client) post() *rest.Request { return c.RESTClient().Post().MaxRetries(0) }

// postBinding sends a batch of one as a plain Binding.
func (c *client) postBinding(ctx context.Context, batch []assignment) ([]error, error) {
	pod := batch[0].Pod
	body := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Annotations: stampsOf(batch[0].Binding)},
		Target:     corev1.ObjectReference{Kind: "Node", Name: batch[0].Node},
	}
	request := c.post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("binding").Body(body)
	err := do(ctx, request).Error()
	if code := statusCode(err); code == 0 || code == http.StatusTooManyRequests {
		return nil, err
	}
	return []error{err}, nil
}

func (c *client) postBatch(ctx context.Context, batch []assignment, check *apiext.Check) ([]error, error) {
	items := make([]apiext.Binding, len(batch))
	for i, a := range batch {
		items[i] = apiext.Binding{Namespace: a.Pod.Namespace, Name: a.Pod.Name, UID: a.Pod.UID, Node: a.Node, Annotations: stampsOf(a.Binding)}
	}
	body, err := json.Marshal(apiext.BindingBatch{Items: items, Check: check})
	if err != nil {
		return nil, err
	}
	return doBatch(ctx, c.post().AbsPath(apiext.BatchPath).Body(body).SetHeader("Content-Type", runtime.ContentTypeJSON), len(batch))
}

// doBatch returns an error for each item, or one for the whole request.
func doBatch(ctx context.Context, request *rest.Request, size int) ([]error, error) {
	answer := do(ctx, request.SetHeader("Accept", runtime.ContentTypeJSON))
	if err := answer.Error(); err != nil {
		return nil, err
	}
	body, _ := answer.Raw()
	var result apiext.BatchResult
	if err := json.Unmarshal(body, &result); err != nil {
		return nil, fmt.Errorf("reading the answer to a batch: %w", err)
	}
	outcomes := make([]error, size)
	for _, refusal := range result.Refused {
		if refusal.Index < 0 || refusal.Index >= size {
			return nil, fmt.Errorf("the answer to a batch of %d refuses item %d", size, refusal.Index)
		}
		outcomes[refusal.Index] = &apierrors.StatusError{ErrStatus: refusal.Status}
		if refusal.Cause != "" {
			outcomes[refusal.Index] = &conflictError{outcomes[refusal.Index], refusal.Cause, refusal.Version}
		}
	}
	return outcomes, nil
}

func do(ctx context.Context, request *rest.Request) rest.Result {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return request.Do(ctx)
}

// stampsOf returns the annotations for a binding: the completed stamps, if its pod has any.
func stampsOf(b *engine.Binding) map[string]string {
	text, ok := b.Pod.Annotations[apiext.StampsAnnotation]
	if !ok {
		return nil
	}
	stamps := apiext.Stamps{
		Received:   apiext.ParseStamps(text).Received,
		Queued:     b.Queued.UnixMicro(),
		CycleStart: b.CycleStart.UnixMicro(),
		CycleEnd:   b.CycleEnd.UnixMicro(),
		Examined:   int64(b.Examined),
		Attempts:   int64(b.Attempts),
	}
	return map[string]string{apiext.StampsAnnotation: stamps.String()}
}
