package usage

import (
	"testing"
	"time"
)

func TestTheShareOfOtherWork(t *testing.T) {
	start := parseMachineTime("cpu  1000 0 500 9000 10 0 5 5 0 0\ncpu0 1 1")
	span := parseMachineTime("cpu  1100 10 530 9030 20 0 10 20 0 0\ncpu0 2 2").since(start)
	if got := span.shareBeside(time.Second); got != 0.3 {
		t.Errorf("%+v gives others %v, want 0.6 s of 2", span, got)
	}
	if got := parseMachineTime("").since(start).shareBeside(0); got != 0 {
		t.Errorf("an unknown time gives others %v", got)
	}
}
