// Package counters reads what a fakeapi has counted: the bindings that it refused, and the work that it did.
package counters

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/promtext"
	"github.com/podstorm/podstorm/internal/result"
)

// Reading is the values of fakeapi's metrics at one time, by series.
type Reading map[string]float64

// Read asks the server.
func Read(ctx context.Context, api *rest.Config) (Reading, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	client, err := discovery.NewDiscoveryClientForConfig(api)
	if err != nil {
		return nil, err
	}
	text, err := client.RESTClient().Get().AbsPath(apiext.MetricsPath).DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("read fakeapi's %s: %w", apiext.MetricsPath, err)
	}
	return parse(string(text))
}

func parse(text string) (Reading, error) {
	r := Reading(maps.Collect(promtext.Samples(text)))
	if len(r.refusals()) == 0 {
		return nil, fmt.Errorf("fakeapi's %s has no %s", apiext.MetricsPath, apiext.RefusedMetric)
	}
	return r, nil
}

func (r Reading) restartedSince(before Reading) bool {
	return r[apiext.StartMetric] != before[apiext.StartMetric]
}

func (r Reading) refusals() map[string]int {
	byCause := map[string]int{}
	for series, count := range r {
		if cause, is := strings.CutPrefix(series, apiext.RefusedMetric+"{"+apiext.CauseLabel+`="`); is {
			cause, _, _ = strings.Cut(cause, `"`)
			byCause[cause] += int(count)
		}
	}
	return byCause
}

// RefusalsSince leaves out causes without a refusal. After a restart, only the last process's are known.
func (r Reading) RefusalsSince(before Reading) (byCause map[string]int, restarted bool) {
	byCause, restarted = r.refusals(), r.restartedSince(before)
	if !restarted {
		for cause, count := range before.refusals() {
			byCause[cause] -= count
		}
	}
	maps.DeleteFunc(byCause, func(_ string, count int) bool { return count <= 0 })
	return byCause, restarted
}

// WorkSince returns nils if a reading lacks the counters, or a restart has reset them.
func (r Reading) WorkSince(before Reading) (*result.Counters, *result.ServerStrain) {
	_, had := before[apiext.ClientRequestsMetric]
	_, has := r[apiext.ClientRequestsMetric]
	if !had || !has || r.restartedSince(before) {
		return nil, nil
	}
	added := func(series string) float64 { return r[series] - before[series] }
	count := func(series string) int64 { return int64(added(series)) }
	timed := func(name string) result.Timed {
		return result.Timed{Count: count(name + "_count"), Seconds: added(name + "_sum"), Squares: added(name + apiext.SquaresSuffix)}
	}
	server := &result.ServerStrain{
		Intake: timed(apiext.IntakeMetric), IntakeObjects: count(apiext.IntakeSizeMetric + "_sum"),
		Binds: timed(apiext.BindRequestMetric), Throttled: count(apiext.ClientThrottledMetric),
		Transactions: timed(apiext.TransactionMetric), Commits: timed(apiext.CommitMetric),
	}
	requests := count(apiext.ClientRequestsMetric)
	return &result.Counters{
		APIRequests:      &requests,
		APIItems:         new(requests - count(apiext.BatchMetric+"_count") + count(apiext.BatchMetric+"_sum")),
		EtcdWrites:       new(count(apiext.WrittenMetric)),
		EtcdBytes:        new(count(apiext.WrittenBytesMetric)),
		EtcdTransactions: new(server.Transactions.Count),
	}, server
}
