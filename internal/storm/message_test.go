package storm

import (
	"reflect"
	"testing"

	"github.com/podstorm/podstorm/fakeapi"
)

func TestAMessageDecodesOnlyWhole(t *testing.T) {
	pod := newPod("a")
	header, err := appendHeader(nil, pod)
	check(t, err)
	message, err := appendObject(header, 300, pod)
	check(t, err)

	got, err := decodeMessage(message)
	if check(t, err); !reflect.DeepEqual(got, []fakeapi.Arrival{{Slot: 300, Object: pod}}) {
		t.Errorf("got %v, want %v in slot 300", got, pod)
	}
	for size := range message {
		if got, err := decodeMessage(message[:size]); err == nil && size != len(header) {
			t.Errorf("the first %d bytes decode as %v", size, got)
		}
	}
}
