package storm

import (
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FuzzMessage holds that any bytes are safe to decode, that a message gives back its slots and pods, and that one byte less is noticed.
func FuzzMessage(f *testing.F) {
	f.Add([]byte("\x02v1\x03Pod\x07\x00"), "web", uint32(0))
	f.Add([]byte("\x02v1\x04Node\x07\xff"), "", uint32(math.MaxInt32-1))
	f.Fuzz(func(t *testing.T, raw []byte, name string, number uint32) {
		_, _ = decodeMessage(raw)
		slot, pod := int(number%math.MaxInt32), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{name: string(raw)}}}
		message, err := appendHeader(nil, pod)
		for i := 0; i < 2 && err == nil; i++ {
			message, err = appendObject(message, slot+i, pod)
		}
		if err != nil {
			t.Fatal(err)
		}
		arrivals, err := decodeMessage(message)
		if err != nil || len(arrivals) != 2 {
			t.Fatalf("got %v, %v", arrivals, err)
		}
		for i, arrival := range arrivals {
			if arrival.Slot != uint64(slot+i) || !equality.Semantic.DeepEqual(arrival.Object, pod) {
				t.Errorf("got %v", arrival)
			}
		}
		if _, err := decodeMessage(message[:len(message)-1]); err == nil {
			t.Error("a message that is cut short was read")
		}
	})
}
