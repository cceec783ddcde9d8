package result

import (
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

func TestACounterThatOneRepeatLacksIsUnknown(t *testing.T) {
	s := Setting{Valid: []Cell{
		{Counters: &Counters{APIItems: new(int64(3)), EtcdWrites: new(int64(5))}},
		{Counters: &Counters{APIItems: new(int64(4))}},
	}}
	if c := s.Counters(); *c.APIItems != 7 || c.EtcdWrites != nil {
		t.Errorf("got %+v", c)
	}
}

func TestTheRateIsSetElsewhereOnlyIfMostRepeatsAgree(t *testing.T) {
	for _, c := range []struct {
		limits []Limit
		want   Limit
	}{
		{nil, ""},
		{[]Limit{LimitCycle, LimitEtcd, LimitEtcd}, LimitEtcd},
		{[]Limit{LimitEtcd, LimitCycle}, ""},
		{[]Limit{LimitCycle}, ""},
		{[]Limit{LimitUnknown}, ""},
		// Which of several it was matters less than that it was not the cycle.
		{[]Limit{LimitCPU, LimitEtcd}, LimitCPU},
	} {
		s := Setting{Point: sweep.Point{Rate: sweep.Max}}
		for _, limit := range c.limits {
			s.Valid = append(s.Valid, Cell{Bottleneck: &Bottleneck{Limit: limit}})
		}
		if got, elsewhere := s.RateSetElsewhere(); got != c.want || elsewhere != (c.want != "") {
			t.Errorf("%v: got %q, %v", c.limits, got, elsewhere)
		}
	}
}

func TestTheClientLimitIsOnRequests(t *testing.T) {
	for _, c := range []struct {
		name          string
		requests      int64
		seconds, want float64
	}{{"one for each pod", 500, 9, 50}, {"uncounted", 0, 8, 50}, {"batches", 4, 9, 0}, {"beyond limit and burst", 0, 7, 0}} {
		cell := Cell{ClientQPS: 50, ClientBurst: 100, Pods: Pods{Bound: 500}, Seconds: c.seconds,
			Bottleneck: &Bottleneck{Figures: Strain{Server: &ServerStrain{Binds: Timed{Count: c.requests}}}}}
		if got := cell.BindingLimit(); got != c.want {
			t.Errorf("%s: %v, want %v", c.name, got, c.want)
		}
	}
}
