package runner

import (
	"io"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestAGeneratorThatHangsUnaskedLosesNoPodAndInvalidatesByItsLag(t *testing.T) {
	p, err := profile.Load("testdata/small.yaml", profile.Overrides{Pods: new(200), Rates: []sweep.Rate{200}, Generators: new(2)})
	must(t, err)
	freeze := func(top *topology) { must(t, top.child(roles.Generator.Name).Signal(syscall.SIGSTOP)) }
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, onStorm: freeze})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	cell := folder.Cells[0]
	wantInvalid(t, cell, "the generator fell behind")
	if cell.Pods != (result.Pods{Offered: 200, Bound: 200}) || cell.Violations > 0 || cell.Generators.StoodIn < 100 {
		t.Errorf("pods %+v, findings %q, generators %+v", cell.Pods, cell.Findings, cell.Generators)
	}
	if cell.EtcdSync == nil || cell.EtcdSync.MeanMs <= 0 {
		t.Errorf("etcd's fsync %+v", cell.EtcdSync)
	}
}
