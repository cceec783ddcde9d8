package runner

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/result"
)

// fsyncTotals are an etcd member's running sums. Started tells a restart, which resets them.
type fsyncTotals struct{ seconds, count, started float64 }

// timeSyncs returns a function that says how long etcd's fsyncs have taken since, or nil if that is unknown.
func (o *ownCluster) timeSyncs(ctx context.Context) func() *result.EtcdSync {
	before := askMembers(ctx, o.services.Etcd)
	return func() (slowest *result.EtcdSync) {
		for i, after := range askMembers(ctx, o.services.Etcd) {
			count := after.count - before[i].count
			if count <= 0 || before[i].count == 0 || after.started != before[i].started {
				continue
			}
			if mean := 1000 * (after.seconds - before[i].seconds) / count; slowest == nil || mean > slowest.MeanMs {
				slowest = &result.EtcdSync{Source: result.WALFsync, MeanMs: mean, Samples: int(count)}
			}
		}
		if slowest == nil {
			return o.probePuts(ctx)
		}
		return slowest
	}
}

// askMembers leaves the totals of a member that does not tell them at zero.
func askMembers(ctx context.Context, access etcd.Access) []fsyncTotals {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	totals := make([]fsyncTotals, len(access.Endpoints))
	var all sync.WaitGroup
	for i, endpoint := range access.Endpoints {
		all.Go(func() { totals[i] = askMember(ctx, endpoint, access.Credentials) })
	}
	all.Wait()
	return totals
}

func askMember(ctx context.Context, endpoint string, credentials etcd.Credentials) (totals fsyncTotals) {
	tlsConfig, err := credentials.Config("etcd")
	if err != nil {
		return totals
	}
	transport := &http.Transport{TLSClientConfig: tlsConfig, DisableKeepAlives: true, DisableCompression: true}
	switch socket, isSocket := strings.CutPrefix(endpoint, "unix://"); {
	case isSocket:
		endpoint = "http://localhost"
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}
	case strings.Contains(endpoint, "://"):
	case tlsConfig != nil:
		endpoint = "https://" + endpoint
	default:
		endpoint = "http://" + endpoint
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(endpoint, "/")+"/metrics", nil)
	if err != nil {
		return totals
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return totals
	}
	defer response.Body.Close()
	wanted := map[string]*float64{
		"etcd_disk_wal_fsync_duration_seconds_sum":   &totals.seconds,
		"etcd_disk_wal_fsync_duration_seconds_count": &totals.count,
		"process_start_time_seconds":                 &totals.started,
	}
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if name, value, _ := strings.Cut(lines.Text(), " "); wanted[name] != nil {
			if _, err := fmt.Sscan(value, wanted[name]); err != nil {
				return fsyncTotals{}
			}
		}
	}
	if lines.Err() != nil {
		return fsyncTotals{}
	}
	return totals
}

// probePuts writes a key of the cell's that neither fakeapi nor the audit reads.
func (o *ownCluster) probePuts(ctx context.Context) *result.EtcdSync {
	const puts = 10
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	start := time.Now()
	for range puts {
		if _, err := o.etcd.Put(ctx, string(o.prefix)+"probe", ""); err != nil {
			return nil
		}
	}
	return &result.EtcdSync{Source: result.PutProbe, MeanMs: 1000 * time.Since(start).Seconds() / puts, Samples: puts}
}
