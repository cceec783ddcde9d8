package fakeapi_test

import (
	"encoding/json"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/diff"

	"github.com/podstorm/podstorm/internal/apiext"
)

func newEvent(name, reason string) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: inDefault(name), EventTime: metav1.NewMicroTime(time.Unix(1, 0)), Type: corev1.EventTypeNormal, Reason: reason, Action: "Binding",
		ReportingController: "scheduler", ReportingInstance: "one", Regarding: corev1.ObjectReference{Kind: "Pod", Namespace: "default", Name: name},
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !equality.Semantic.DeepEqual(got, want) {
		t.Errorf("-want +got:\n%s", diff.Diff(want, got))
	}
}

func TestAnEventIsOneObjectInTwoVersions(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		core, modern := c.core.Events("default"), c.client.EventsV1().Events("default")
		watcher, err := core.Watch(t.Context(), metav1.ListOptions{})
		check(t, err)
		defer watcher.Stop()
		want := newEvent("a", "Scheduled")
		want.Note, want.Related, want.DeprecatedCount = "note", &corev1.ObjectReference{Name: "b"}, 3
		want.Series = &eventsv1.EventSeries{Count: 2, LastObservedTime: metav1.NewMicroTime(time.Unix(2, 0))}
		want.DeprecatedSource.Host, want.DeprecatedFirstTimestamp, want.DeprecatedLastTimestamp = "host", metav1.Unix(3, 0), metav1.Unix(4, 0)
		written := &corev1.Event{
			ObjectMeta: want.ObjectMeta, EventTime: want.EventTime, Type: want.Type, Reason: want.Reason, Action: want.Action, Message: want.Note,
			ReportingController: want.ReportingController, ReportingInstance: want.ReportingInstance, InvolvedObject: want.Regarding, Related: want.Related,
			Series: new(corev1.EventSeries(*want.Series)), Count: want.DeprecatedCount, Source: want.DeprecatedSource,
			FirstTimestamp: want.DeprecatedFirstTimestamp, LastTimestamp: want.DeprecatedLastTimestamp,
		}
		created, err := core.Create(t.Context(), written, metav1.CreateOptions{})
		check(t, err)
		written.ObjectMeta, want.ObjectMeta = created.ObjectMeta, created.ObjectMeta
		wantEqual(t, created, written)
		wantEqual(t, (<-watcher.ResultChan()).Object.(*corev1.Event), written)
		got, err := modern.Get(t.Context(), "a", metav1.GetOptions{})
		check(t, err)
		wantEqual(t, got, want)

		unchanged, err := core.Update(t.Context(), created, metav1.UpdateOptions{})
		check(t, err)
		wantEqual(t, unchanged, created)
		_, err = modern.Patch(t.Context(), "a", types.StrategicMergePatchType, []byte(`{"series":{"count":7}}`), metav1.PatchOptions{})
		check(t, err)
		patched, err := core.Patch(t.Context(), "a", types.StrategicMergePatchType, []byte(`{"count":8}`), metav1.PatchOptions{})
		check(t, err)
		wantEqual(t, []int32{patched.Series.Count, patched.Count}, []int32{7, 8})
		check(t, core.Delete(t.Context(), "a", metav1.DeleteOptions{}))
		_, err = modern.Get(t.Context(), "a", metav1.GetOptions{})
		wantReason(t, err, metav1.StatusReasonNotFound)
	})
}

func TestEventsAreSelectedByTheFieldsOfEachVersion(t *testing.T) {
	c := newCluster(t)
	c.add(t, newEvent("a", "Scheduled"), newEvent("b", "FailedScheduling"))
	for _, selector := range []string{"reason=FailedScheduling", "involvedObject.name=b,involvedObject.kind=Pod", "source=scheduler,reason!=Scheduled"} {
		list, err := c.core.Events("").List(t.Context(), metav1.ListOptions{FieldSelector: selector})
		if check(t, err); len(list.Items) != 1 || list.Items[0].InvolvedObject.Name != "b" {
			t.Errorf("%s: got %+v", selector, list.Items)
		}
	}
	list, err := c.client.EventsV1().Events("").List(t.Context(), metav1.ListOptions{FieldSelector: "regarding.name=a,reportingController=scheduler"})
	if check(t, err); len(list.Items) != 1 || list.Items[0].Name != "a" {
		t.Errorf("got %+v", list.Items)
	}
	_, err = c.core.Events("").List(t.Context(), metav1.ListOptions{FieldSelector: "regarding.name=a"})
	wantReason(t, err, metav1.StatusReasonBadRequest)
}

func TestEachEventOfABatchStandsAlone(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		post := func(events ...eventsv1.Event) ([]byte, error) {
			answer := c.client.EventsV1().RESTClient().Post().AbsPath(apiext.EventBatchPath).Body(&eventsv1.EventList{Items: events}).Do(t.Context())
			body, err := answer.Raw()
			if err != nil {
				return nil, answer.Error()
			}
			return body, nil
		}
		body, err := post(*newEvent("a", "First"), *newEvent("a", "Again"), *newEvent("b", ""), *newEvent("c", "Last"))
		check(t, err)
		var result apiext.BatchResult
		check(t, json.Unmarshal(body, &result))
		refused := map[int]metav1.StatusReason{}
		for _, refusal := range result.Refused {
			refused[refusal.Index] = refusal.Status.Reason
		}
		wantEqual(t, refused, map[int]metav1.StatusReason{1: metav1.StatusReasonAlreadyExists, 2: metav1.StatusReasonInvalid})
		list, err := c.core.Events("").List(t.Context(), metav1.ListOptions{})
		if check(t, err); len(list.Items) != 2 || list.Items[0].Reason != "First" || list.Items[1].Reason != "Last" {
			t.Errorf("got %+v", list.Items)
		}
		_, err = post(make([]eventsv1.Event, apiext.MaxBatch+1)...)
		wantReason(t, err, metav1.StatusReasonRequestEntityTooLarge)
	})
}
