package kubescheduler

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	configv1 "k8s.io/kube-scheduler/config/v1"
)

// Instance is one run of a binary.
type Instance struct {
	// Command is yet to be started.
	Command *exec.Cmd
	address string
}

// Prepare writes the configuration to dir, and picks a loopback port for the scheduler's health check and metrics.
func (b Binary) Prepare(dir, kubeconfig string, config *configv1.KubeSchedulerConfiguration) (*Instance, error) {
	text, err := ConfigFile(config, kubeconfig)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "kube-scheduler.yaml")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	command := exec.Command(b.Path, "--config="+file, "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", address.Port),
		"--authorization-always-allow-paths=/readyz,/metrics")
	// Inside a pod, these would send it to that pod's real cluster to check credentials.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "KUBERNETES_SERVICE_") })
	return &Instance{command, address.String()}, listener.Close()
}

// AwaitReady returns once the scheduler has the whole cluster in its caches.
func (i *Instance) AwaitReady(ctx context.Context) error {
	for {
		if response, err := i.get(ctx, "/readyz"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (i *Instance) get(ctx context.Context, path string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+i.address+path, nil)
	if err != nil {
		return nil, err
	}
	// The scheduler makes up its certificate as it starts, and is sent no secret.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	return (&http.Client{Transport: transport, Timeout: 5 * time.Second}).Do(request)
}
