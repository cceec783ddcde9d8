// Package fsync measures how long etcd waits for its disk.
package fsync

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/promtext"
	"github.com/podstorm/podstorm/internal/result"
)

// fsyncTotals are an etcd member's running sums. Started tells a restart, which resets them.
type fsyncTotals struct{ seconds, count, started float64 }

// Time returns a function that says how long etcd's fsyncs have taken since, or nil if that is unknown.
// If no member tells, that function times writes to probeKey.
func Time(ctx context.Context, access etcd.Access, kv clientv3.KV, probeKey string) func() *result.EtcdSync {
	before := askMembers(ctx, access)
	return func() (slowest *result.EtcdSync) {
		for i, after := range askMembers(ctx, access) {
			count := after.count - before[i].count
			if count <= 0 || before[i].count == 0 || after.started != before[i].started {
				continue
			}
			if mean := 1000 * (after.seconds - before[i].seconds) / count; slowest == nil || mean > slowest.MeanMs {
				slowest = &result.EtcdSync{Source: result.WALFsync, MeanMs: mean, Samples: int(count)}
			}
		}
		if slowest == nil {
			return probePuts(ctx, kv, probeKey)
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
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return totals
	}
	samples := maps.Collect(promtext.Samples(string(text)))
	const fsyncs = "etcd_disk_wal_fsync_duration_seconds"
	return fsyncTotals{seconds: samples[fsyncs+"_sum"], count: samples[fsyncs+"_count"], started: samples["process_start_time_seconds"]}
}

func probePuts(ctx context.Context, kv clientv3.KV, key string) *result.EtcdSync {
	const puts = 10
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	start := time.Now()
	for range puts {
		if _, err := kv.Put(ctx, key, ""); err != nil {
			return nil
		}
	}
	return &result.EtcdSync{Source: result.PutProbe, MeanMs: 1000 * time.Since(start).Seconds() / puts, Samples: puts}
}
