package runner

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// An extender makes the bindings, each after a random delay, so that in commit order they break maxSkew 1 all the time.
func TestTheAuditClearsKubeSchedulerThoughItsBindingsCommitOutOfOrder(t *testing.T) {
	testpeer.Find(t, sweep.KubeScheduler)
	const pods = 600
	var client atomic.Pointer[kubernetes.Clientset]
	var started, finished, overtaken atomic.Int64
	binder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var args extenderv1.ExtenderBindingArgs
		var answer extenderv1.ExtenderBindingResult
		err, turn := json.NewDecoder(r.Body).Decode(&args), started.Add(1)
		if time.Sleep(time.Duration(rand.New(rand.NewPCG(1, uint64(turn))).IntN(500)) * time.Millisecond); err == nil {
			binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: args.PodName}, Target: corev1.ObjectReference{Name: args.Node}}
			err = client.Load().CoreV1().Pods(args.PodNamespace).Bind(r.Context(), binding, metav1.CreateOptions{})
		}
		if err != nil {
			answer.Error = err.Error()
		} else if finished.Add(1) > turn {
			overtaken.Add(1)
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	defer binder.Close()

	config := writeConfig(t, "clientConnection: {qps: -1}\nextenders: [{urlPrefix: '"+binder.URL+"', bindVerb: bind, httpTimeout: 1m}]")
	p, err := profile.Load("strict-spread", profile.Overrides{Nodes: []int{90}, Pods: new(pods), Schedulers: []string{sweep.KubeScheduler}, Configs: []string{config}})
	must(t, err)
	dir, err := Run(t.Context(), Options{
		Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard,
		onStorm: func(top *topology) { client.Store(top.client()) },
	})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	if cell := folder.Cells[0]; !cell.Valid || cell.Pods.Bound != pods || overtaken.Load() < pods/10 {
		t.Errorf("invalid because %q: %q; pods %+v, of which %d were overtaken", cell.InvalidBecause, cell.Findings, cell.Pods, overtaken.Load())
	}
}
