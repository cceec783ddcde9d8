package realstack

import (
	"io"
	"testing"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// StartScheduler runs kube-scheduler with its client limits lifted, until stop
// or the end of the test. It copies the log to log, which may be nil, and
// does not wait: the first pod's verdict shows that the scheduler is ready.
func (c *Cluster) StartScheduler(tb testing.TB, config *configv1.KubeSchedulerConfiguration, log io.Writer, flags ...string) (stop func()) {
	tb.Helper()
	text, err := kubescheduler.ConfigFile(kubescheduler.Unhindered(config), c.Kubeconfig)
	must(tb, err)
	flags = append([]string{"--secure-port=0", "--config=" + c.write(tb, "scheduler.yaml", text)}, flags...)
	return launch(tb, log, testpeer.Find(tb, "kube-scheduler"), flags...).stop
}
