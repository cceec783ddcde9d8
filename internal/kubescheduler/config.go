package kubescheduler

import (
	"cmp"
	"regexp"

	configv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"
)

// emptyPoint matches the extension points that the Go types write even when empty, and kube-scheduler 1.34 refuses.
var emptyPoint = regexp.MustCompile(`(?m)^    (placement|podGroup)\w+: \{\}\n`)

// ConfigFile is config as kube-scheduler reads it, pointed at kubeconfig.
func ConfigFile(config *configv1.KubeSchedulerConfiguration, kubeconfig string) ([]byte, error) {
	config = config.DeepCopy()
	config.SetGroupVersionKind(configv1.SchemeGroupVersion.WithKind("KubeSchedulerConfiguration"))
	config.ClientConnection.Kubeconfig = kubeconfig
	text, err := yaml.Marshal(config)
	return emptyPoint.ReplaceAll(text, nil), err
}

// Unhindered returns config without a client rate limit or leader election.
func Unhindered(config *configv1.KubeSchedulerConfiguration) *configv1.KubeSchedulerConfiguration {
	config = config.DeepCopy()
	config.ClientConnection.QPS, config.LeaderElection.LeaderElect = -1, new(false)
	return config
}

// DefaultQPS is the limit on its requests that kube-scheduler has unless configured.
const DefaultQPS = 50

// Limits returns the client's requests a second and its burst, or zeros if it has no limit.
func Limits(config *configv1.KubeSchedulerConfiguration) (qps float32, burst int) {
	const defaultBurst = 100
	client := config.ClientConnection
	if client.QPS < 0 {
		return 0, 0
	}
	return cmp.Or(client.QPS, DefaultQPS), cmp.Or(int(client.Burst), defaultBurst)
}
