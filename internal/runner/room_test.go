package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/servicetest"
)

func TestARunThatWillNotFitSaysSoBeforeItStarts(t *testing.T) {
	small := servicetest.StartEtcd(t, servicetest.EtcdOptions{Members: 1, QuotaBytes: 16 << 20})
	for name, c := range map[string]struct {
		opts    Options
		pods    int
		refused bool
		want    string
	}{
		"memory":        {Options{memoryBytes: 1 << 30}, 1_000_000, true, "of memory, and this machine has 1"},
		"a quota":       {Options{Services: Services{Etcd: etcd.Access{Endpoints: small.Endpoints}}}, 50_000, true, "--quota-backend-bytes"},
		"tight":         {Options{memoryBytes: 300 << 20}, 10, false, "so it may run out"},
		"overcommitted": {Options{memoryBytes: 1 << 20, Overcommit: true}, 10, false, "so it may run out"},
	} {
		t.Run(name, func(t *testing.T) {
			var said strings.Builder
			var err error
			c.opts.Profile, err = profile.Load("testdata/small.yaml", profile.Overrides{Pods: &c.pods})
			must(t, err)
			started := false
			c.opts.Out, c.opts.Progress, c.opts.onStorm = filepath.Join(t.TempDir(), "out"), &said, func(*topology) { started = true }
			_, err = Run(t.Context(), c.opts)
			if !c.refused {
				if must(t, err); strings.Count(said.String(), c.want) != 1 {
					t.Errorf("want one warning in:\n%s", &said)
				}
				return
			}
			wantError(t, err, c.want, "--overcommit")
			if left, _ := os.ReadDir(c.opts.Out); started || len(left) > 0 {
				t.Errorf("started %v, and left %v", started, left)
			}
		})
	}
}
