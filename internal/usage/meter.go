package usage

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/podstorm/podstorm/internal/machine"
	"github.com/podstorm/podstorm/internal/result"
)

// Reading is a meter's running totals. Started tells a restart, which resets them.
type Reading struct {
	Started    int64             `json:"started"`
	CPU        time.Duration     `json:"cpu"`
	Throttling result.Throttling `json:"throttling"`
}

// Meter serves Readings of a process that shares this one's cgroup, for programs that cannot run under an agent.
func Meter(pid int) http.Handler {
	started, cpu, throttling := time.Now().UnixNano(), systemProbe().cpu, machine.WatchThrottling()
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		used, err := cpu(pid)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		reading := Reading{Started: started, CPU: used}
		if t := throttling(); t != nil {
			reading.Throttling = *t
		}
		_ = json.NewEncoder(w).Encode(reading) // The reader notices.
	})
}

// ReadMeter asks the Meter at HOST:PORT.
func ReadMeter(ctx context.Context, address string) (reading Reading, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address, nil)
	if err != nil {
		return reading, err
	}
	// A transport of its own takes no proxy from the environment.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return reading, err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, 1<<10)).Decode(&reading) != nil || reading.Started == 0 {
		return Reading{}, fmt.Errorf("%s answered %s without a reading", address, response.Status)
	}
	return reading, nil
}

// Since is what was used between two readings. It is unknown if either is missing, or across a restart.
func (r Reading) Since(before Reading) (used result.Service, known bool) {
	if r.Started == 0 || r.Started != before.Started {
		return used, false
	}
	used.CPUSeconds = (r.CPU - before.CPU).Seconds()
	if periods := r.Throttling.Periods - before.Throttling.Periods; periods > 0 {
		used.Throttling = &result.Throttling{Periods: periods, Throttled: r.Throttling.Throttled - before.Throttling.Throttled}
	}
	return used, true
}
