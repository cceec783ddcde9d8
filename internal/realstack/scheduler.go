package realstack

import (
	"io"
	"regexp"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/testpeer"
)

// emptyPoint matches the extension points that the Go types write even when empty, and kube-scheduler 1.34 refuses.
var emptyPoint = regexp.MustCompile(`(?m)^    (placement|podGroup)\w+: \{\}\n`)

// StartScheduler runs kube-scheduler with its client limits lifted, until stop
// or the end of the test. It copies the log to log, which may be nil, and
// does not wait: the first pod's verdict shows that the scheduler is ready.
func (c *Cluster) StartScheduler(tb testing.TB, config *configv1.KubeSchedulerConfiguration, log io.Writer, flags ...string) (stop func()) {
	tb.Helper()
	config = config.DeepCopy()
	config.TypeMeta = metav1.TypeMeta{APIVersion: configv1.SchemeGroupVersion.String(), Kind: "KubeSchedulerConfiguration"}
	config.ClientConnection.Kubeconfig, config.ClientConnection.QPS = c.Kubeconfig, -1
	config.LeaderElection.LeaderElect = new(false)
	text, err := yaml.Marshal(config)
	must(tb, err)
	text = emptyPoint.ReplaceAll(text, nil)
	flags = append([]string{"--secure-port=0", "--config=" + c.write(tb, "scheduler.yaml", text)}, flags...)
	return launch(tb, log, testpeer.Find(tb, "kube-scheduler"), flags...).stop
}
