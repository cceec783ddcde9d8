package trace

import (
	"fmt"
	"math"
	"time"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/tracefile"
)

// speedup is how many times faster than its source a replay is.
type speedup float64

func (s speedup) of(d time.Duration) time.Duration {
	const century = 100 * 365 * 24 * float64(time.Hour)
	if d == tracefile.ForEver {
		return d
	}
	return time.Duration(min(math.Round(float64(d)/float64(s)), century))
}

// chooseSpeedup checks the one that is asked for. Without one, the replay takes
// at most a minute, or as long as it must to stay at 1,000 pods a second.
func chooseSpeedup(asked float64, pods int, span time.Duration) (speedup, error) {
	usual := max(1, span.Seconds()/max(60, float64(pods)/1000))
	step := math.Pow10(max(0, int(math.Log10(usual))-1))
	usual = math.Ceil(usual/step) * step
	s := speedup(asked)
	if asked == 0 {
		s = speedup(usual)
	}
	rate := tracefile.Rate(pods, s.of(span))
	switch _, outOfRange := sweep.ParseRate(rate.String()); {
	case span == 0:
	case outOfRange != nil && rate > 1 || rate == sweep.Max:
		return 0, fmt.Errorf("at a speed-up of %s, more than a million pods arrive in a second: lower --speedup, or check the unit of the arrivals", human.Exact(float64(s)))
	case outOfRange != nil || float64(pods)/float64(rate) >= (24*time.Hour).Seconds():
		return 0, fmt.Errorf("at a speed-up of %s, the %d pods take %s, and a replay must take under a day and have a pod every 100 s: raise --speedup, for example to %.0f",
			human.Exact(float64(s)), pods, inWords(s.of(span)), usual)
	}
	return s, nil
}

// busiest finds the most arrivals in one of a replay's seconds.
type busiest struct {
	second     time.Duration
	pods, most int
}

// add takes the arrivals in order.
func (b *busiest) add(at time.Duration) {
	if second := at.Truncate(time.Second); second != b.second {
		b.second, b.pods = second, 0
	}
	b.pods++
	b.most = max(b.most, b.pods)
}

func inWords(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return human.Figure(d.Hours()/24) + " days"
	case d >= 2*time.Hour:
		return human.Figure(d.Hours()) + " hours"
	}
	return human.Figure(d.Seconds()) + " s"
}
