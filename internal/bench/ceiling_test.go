package bench

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/result"
)

// writeRates returns a cell's writes a second, and those of a fresh etcd that has the machine to
// itself. That gets as many writes of the same size, two to a key, in full transactions, four at once.
func writeRates(tb testing.TB, cell result.Cell) (reached, ceiling float64) {
	const perTransaction, senders = 128, 4
	writes := *cell.Counters.EtcdWrites
	value := strings.Repeat("x", int(*cell.Counters.EtcdBytes/writes))
	store := startEtcd(tb)
	defer store.stop()
	client, err := etcd.Access{Endpoints: []string{store.endpoint}}.Connect(tb.Context())
	must(tb, err)
	defer client.Close()

	var all errgroup.Group
	var taken atomic.Int64
	transactions, began := writes/perTransaction, time.Now()
	for range senders {
		all.Go(func() error {
			for n := taken.Add(1) - 1; n < transactions; n = taken.Add(1) - 1 {
				puts := make([]clientv3.Op, perTransaction)
				for i := range puts {
					key := fmt.Sprint("/podstorm/cells/podstorm-000000000000/objects/pods/default/basic-", n/2*perTransaction+int64(i))
					puts[i] = clientv3.OpPut(key, value)
				}
				if _, err := client.Txn(tb.Context()).Then(puts...).Commit(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(tb, all.Wait())
	return float64(writes) / cell.Seconds, float64(transactions*perTransaction) / time.Since(began).Seconds()
}
