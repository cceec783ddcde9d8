package runner

import (
	"io"
	"path/filepath"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestALongCellIsAuditedFromATrimmedJournal(t *testing.T) {
	p, err := profile.Load("testdata/small.yaml", profile.Overrides{Pods: new(400), Rates: []sweep.Rate{200}})
	must(t, err)
	dir, err := Run(t.Context(), Options{
		Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, trimAfter: time.Millisecond,
		afterStorm: func(top *topology) {
			client, err := etcd.Access{Endpoints: []string{"unix://" + filepath.Join(top.dir, "etcd.sock")}}.Connect(t.Context())
			must(t, err)
			defer client.Close()
			all, err := client.Get(t.Context(), "/", clientv3.WithPrefix(), clientv3.WithKeysOnly())
			must(t, err)
			for _, entry := range all.Kvs {
				if first, _ := filepath.Match("/podstorm/cells/*/journal/0000000000000002", string(entry.Key)); first {
					t.Errorf("etcd still holds %s", entry.Key)
				}
			}
		},
	})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	wantPods(t, folder, 1, result.Pods{Offered: 400, Bound: 400})
}
