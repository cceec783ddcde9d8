package profile

import (
	"fmt"
	"strings"
	"testing"
)

func TestOtherSchedulersRunOnceBesideTheWorkersAxes(t *testing.T) {
	p := mustLoad(t, with("sweep: {scheduler: [schedworker, kube-scheduler], workers: [2, 4], check: [on, off], sharing: shard, bestOf: 3, staleness: 20ms, fullness: 90}"), Overrides{})
	want := "schedworker-n10-p0-w2-shard-k3-s20ms-f90-rmax-0 kube-scheduler-n10-p0-w1-f90-rmax-0 schedworker-n10-p0-w4-shard-k3-s20ms-f90-rmax-0 " +
		"schedworker-n10-p0-w2-shard-k3-s20ms-unchecked-f90-rmax-0 schedworker-n10-p0-w4-shard-k3-s20ms-unchecked-f90-rmax-0"
	for _, p := range []*Profile{p, mustLoad(t, resolved(t, p), Overrides{})} {
		var ids []string
		for _, cell := range p.Cells() {
			ids = append(ids, cell.ID())
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestARaceSettingThatCannotApplyIsRefused(t *testing.T) {
	for axes, want := range map[string]string{
		"scheduler: kube-scheduler, workers: [1, 2]": "sweep.workers[1]: only schedworker",
		"scheduler: kube-scheduler, check: off":      "only schedworker",
		"staleness: 1500us":                          "whole milliseconds",
		"sharing: []":                                "has 0 values",
	} {
		if _, err := loadText(with("sweep: {"+axes+"}"), Overrides{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", axes, err, want)
		}
	}
}
