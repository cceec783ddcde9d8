package runner

import (
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func TestChurnHoldsFullnessThroughMorePodsThanFit(t *testing.T) {
	const podsPerNode = 40
	for name, change := range map[string]func(*testing.T, *profile.Overrides, *Options){
		"plain": func(*testing.T, *profile.Overrides, *Options) {},
		"kubelets and generators": func(_ *testing.T, o *profile.Overrides, _ *Options) {
			o.Kubelets, o.Generators = new(true), new(2)
		},
		"kube-scheduler on kube-apiserver": func(t *testing.T, o *profile.Overrides, opts *Options) {
			testpeer.Find(t, sweep.KubeScheduler)
			o.Schedulers, o.Rates = []string{sweep.KubeScheduler}, []sweep.Rate{sweep.Max}
			o.Nodes, o.Pods = []int{2}, new(100)
			opts.Server = connect(t, realstack.StartStock(t).Kubeconfig)
		},
	} {
		t.Run(name, func(t *testing.T) {
			overrides := profile.Overrides{Nodes: []int{10}, Pods: new(500)}
			opts := Options{Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard}
			change(t, &overrides, &opts)
			pods, atHalf := *overrides.Pods, overrides.Nodes[0]*podsPerNode/2
			var err error
			opts.Profile, err = profile.Load("testdata/churn.yaml", overrides)
			must(t, err)
			opts.afterStorm = func(top *topology) {
				left, err := top.client().CoreV1().Pods("").List(t.Context(), metav1.ListOptions{})
				must(t, err)
				if len(left.Items) != atHalf {
					t.Errorf("%d pods at the end, want %d", len(left.Items), atHalf)
				}
				for _, pod := range left.Items {
					if strings.Contains(pod.Name, "placed") {
						t.Fatalf("%s is among the oldest, and stayed", pod.Name)
					}
				}
			}
			dir, err := Run(t.Context(), opts)
			must(t, err)
			folder, err := result.Open(dir)
			must(t, err)
			cell := folder.Cells[0]
			for _, reason := range cell.InvalidBecause {
				// A loaded machine may do that.
				if !strings.Contains(reason, "fell behind") {
					t.Errorf("invalid because %s: %q", reason, cell.Findings)
				}
			}
			if cell.Pods != (result.Pods{Offered: pods, Bound: pods}) || cell.Preempted > 0 || cell.StartupMs != nil && cell.StartupMs.NeverBound > 0 {
				t.Errorf("pods %+v, %d preempted, start-up %+v", cell.Pods, cell.Preempted, cell.StartupMs)
			}
		})
	}
}

func TestACellIsGivenUpAfterItsDrain(t *testing.T) {
	p, err := profile.Load("testdata/churn.yaml", profile.Overrides{Pods: new(100)})
	must(t, err)
	p.Load.Drain.Duration = 2 * time.Second
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard,
		onStorm:    func(top *topology) { must(t, top.child(roles.Worker.Name).Signal(syscall.SIGSTOP)) },
		afterStorm: func(top *topology) { must(t, top.child(roles.Worker.Name).Signal(syscall.SIGCONT)) },
	})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	wantInvalid(t, folder.Cells[0], result.Undrained)
}
