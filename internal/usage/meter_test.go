package usage

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

func readFrom(t *testing.T, handler http.Handler) (Reading, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	return ReadMeter(t.Context(), server.Listener.Addr().String())
}

func TestAMeterFollowsItsProcess(t *testing.T) {
	meter := Meter(os.Getpid())
	floor, _ := systemProbe().cpu(os.Getpid())
	reading, err := readFrom(t, meter)
	ceiling, _ := systemProbe().cpu(os.Getpid())
	if err != nil || reading.CPU < floor || reading.CPU > ceiling {
		t.Errorf("got %+v and %v, want %v to %v of CPU", reading, err, floor, ceiling)
	}
	if reading, err := readFrom(t, http.NotFoundHandler()); err == nil {
		t.Errorf("another server gave %+v", reading)
	}
}

func TestReadingsCountOnlyWithinOneLife(t *testing.T) {
	before := Reading{1, time.Second, result.Throttling{Periods: 10, Throttled: 4}}
	after := Reading{1, 3 * time.Second, result.Throttling{Periods: 30, Throttled: 9}}
	if used, known := after.Since(before); !known || used.CPUSeconds != 2 || used.Throttling.Share() != 0.25 {
		t.Errorf("got %+v, want 2 s and a quarter throttled", used)
	}
	for _, pair := range [][2]Reading{{before, {Started: 2}}, {before, {}}, {{}, after}, {}} {
		if used, known := pair[1].Since(pair[0]); known {
			t.Errorf("%+v gave %+v", pair, used)
		}
	}
}
