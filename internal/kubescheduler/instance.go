package kubescheduler

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"time"

	"github.com/podstorm/podstorm/internal/pause"
)

// Instance is one run of a binary.
type Instance struct {
	// Command is yet to be started.
	Command *exec.Cmd
	address string
}

// Prepare picks a loopback port for the scheduler's health check and metrics.
func (b Binary) Prepare(configFile string) (*Instance, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	command := exec.Command(b.Path, "--config="+configFile, "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", address.Port),
		"--authorization-always-allow-paths=/readyz,/metrics")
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
		if err := pause.For(ctx, 20*time.Millisecond); err != nil {
			return err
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
