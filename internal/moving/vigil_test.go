package moving

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAVigilRunsFromTheFirstQuestionOrTheLatestWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := Vigil{Length: time.Minute}
		v.Renew()
		var got []bool
		for _, wait := range []time.Duration{time.Hour, 59 * time.Second, time.Second} {
			time.Sleep(wait)
			got = append(got, v.Lasts())
		}
		v.Renew()
		if got, want := append(got, v.Lasts()), []bool{true, true, false, true}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
