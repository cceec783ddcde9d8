package bench

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/promtext"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/runner"
)

const (
	residentBytes = "process_resident_memory_bytes"
	goroutines    = "go_goroutines"
	etcdFileBytes = "etcd_mvcc_db_total_size_in_bytes"
	firstPort     = 19_400
)

// processes are in the order of their ports. The benchmark itself is the coordinator.
var processes = []string{"loadgen", "fakeapi", "etcd", "nats", "schedworker"}

// sample has the metrics of each process. One that is not running has none.
type sample struct {
	metrics map[string]map[string]float64
}

func (s sample) sum(metric string) (total float64) {
	for _, served := range s.metrics {
		total += served[metric]
	}
	return total
}

// measureSampled also reads every process's metrics each second, from the setup to the end of the audit.
func measureSampled(b *testing.B, p *profile.Profile) (result.Cell, []sample) {
	own, err := observe.Start(observe.Settings{Listen: fmt.Sprint("127.0.0.1:", firstPort)})
	must(b, err)
	defer own.Close()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	taken := make(chan []sample, 1)
	go func() {
		var samples []sample
		for pause.For(ctx, time.Second) == nil {
			s := sample{map[string]map[string]float64{}}
			for i, name := range processes {
				s.metrics[name] = scrape(ctx, firstPort+i)
			}
			samples = append(samples, s)
		}
		taken <- samples
	}()
	cell := measure(b, runner.Options{Profile: p, RoleMetrics: runner.RoleMetrics{FirstPort: firstPort + 1}})
	stop()
	return cell, <-taken
}

func scrape(ctx context.Context, port int) map[string]float64 {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/metrics", port), nil)
	if err != nil {
		return nil
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // The process may end meanwhile.
	metrics := map[string]float64{}
	for series, value := range promtext.Samples(string(text)) {
		for _, wanted := range []string{residentBytes, goroutines, etcdFileBytes} {
			if series == wanted {
				metrics[wanted] = value
			}
		}
	}
	return metrics
}

// peak fails if the figure never showed.
func peak(b *testing.B, samples []sample, of func(sample) float64) (highest float64) {
	for _, s := range samples {
		highest = max(highest, of(s))
	}
	if highest == 0 {
		b.Fatalf("none of %d samples has the figure", len(samples))
	}
	return highest
}
