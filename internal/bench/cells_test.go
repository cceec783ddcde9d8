package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/runner"
	"github.com/podstorm/podstorm/internal/sweep"
)

const kubeAPIServer = "kube-apiserver"

func TestMain(m *testing.M) {
	roles.ServeIfChild()
	os.Exit(m.Run())
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// load binds mixed's one claim to the volume of its name, since the real stack has no controller to do so.
func load(tb testing.TB, name string, overrides profile.Overrides) *profile.Profile {
	p, err := profile.Load(name, overrides)
	must(tb, err)
	for _, object := range p.Objects {
		if claim, is := object.(*corev1.PersistentVolumeClaim); is {
			claim.Spec.VolumeName = claim.Name
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
		}
	}
	return p
}

// measure fails unless the cell's audit is clean and every pod is bound.
func measure(tb testing.TB, opts runner.Options) result.Cell {
	opts.Out, opts.Progress = filepath.Join(tb.TempDir(), "out"), io.Discard
	dir, err := runner.Run(tb.Context(), opts)
	must(tb, err)
	folder, err := result.Open(dir)
	must(tb, err)
	cell, stack := folder.Cells[0], roles.API.Name
	if opts.Server != nil {
		stack = kubeAPIServer
	}
	if !cell.Valid || cell.Pods.Bound != cell.Pods.Offered {
		tb.Fatalf("%s, %s: pods %+v, invalid because %q", opts.Profile.Name, cell.Label(), cell.Pods, cell.InvalidBecause)
	}
	doubts := slices.Concat(folder.Run.Warnings, cell.Warnings)
	if cell.Saturated && cell.Rate != sweep.Max {
		doubts = append(doubts, "it could not hold the rate, so its p99 grows with the storm")
	}
	for _, doubt := range doubts {
		fmt.Fprintf(os.Stderr, "  warning: %s on %s, %s: %s\n", opts.Profile.Name, stack, cell.Label(), doubt)
	}
	return cell
}

func onPodstorm(tb testing.TB, name string, overrides profile.Overrides) result.Cell {
	return measure(tb, runner.Options{Profile: load(tb, name, overrides)})
}

// onKubernetes starts a fresh real stack, whose start counts towards the cell's setup.
func onKubernetes(tb testing.TB, name string, overrides profile.Overrides) result.Cell {
	overrides.Schedulers = []string{sweep.KubeScheduler}
	p, began := load(tb, name, overrides), time.Now()
	store := startEtcd(tb)
	defer store.stop()
	cluster := realstack.StartOn(tb, store.endpoint)
	defer cluster.Stop(tb)
	starting := time.Since(began)

	access, err := kubeconfig.Load(cluster.Kubeconfig, "")
	must(tb, err)
	server, err := foreign.Connect(tb.Context(), access)
	must(tb, err)
	cell := measure(tb, runner.Options{Profile: p, Server: server, ServerPIDs: map[string]int{roles.Etcd.Name: store.pid, kubeAPIServer: cluster.PID()}})
	cell.SetupSeconds += starting.Seconds()
	return cell
}

// etcdProcess is an empty etcd, such as each cell has, but with Go's usual number of threads.
type etcdProcess struct {
	endpoint string
	pid      int
	stop     func()
}

func startEtcd(tb testing.TB) etcdProcess {
	group, err := process.NewGroup()
	must(tb, err)
	stop := func() { must(tb, group.Close()) }
	tb.Cleanup(stop)
	child, endpoint, err := roles.Etcd.Start(tb.Context(), group, roles.ServiceConfig{Dir: group.Dir()})
	must(tb, err)
	return etcdProcess{endpoint, child.PID(), stop}
}

// cpuPerPod is the microseconds that these roles spent together.
func cpuPerPod(tb testing.TB, cell result.Cell, names ...string) (total float64) {
	used := map[string]float64{}
	for _, role := range cell.Roles {
		used[role.Name] = role.CPUSeconds
	}
	for _, name := range names {
		if used[name] == 0 {
			tb.Fatalf("the CPU time of %s is unknown: %q", name, cell.Warnings)
		}
		total += used[name]
	}
	return 1e6 * total / float64(cell.Pods.Bound)
}
