package runner

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/roles"
)

// freePorts finds a row below the ports that the system gives to connections.
func freePorts(t *testing.T, count int) uint16 {
	t.Helper()
	for port, row := 21000, 0; port < 22000; port++ {
		if _, err := freeOnLoopback(port); err != nil {
			row = 0
		} else if row++; row == count {
			return uint16(port - count + 1)
		}
	}
	t.Fatal("no row of free ports")
	return 0
}

func wantPage(t *testing.T, url, text string) {
	t.Helper()
	const status = http.StatusOK
	response, err := http.Get(url)
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != status || !strings.Contains(string(body), text) {
		t.Errorf("%s answered %s (%v), want %d with %q", url, response.Status, err, status, text)
	}
}

func TestEveryChildServesMetricsWhereTheRunSays(t *testing.T) {
	children := []struct{ name, metric, frame string }{
		{"fakeapi", "process_cpu_seconds_total", "apiserver.Run"},
		{"etcd", "etcd_server_has_leader 1", "etcdserver."},
		{"nats", "process_cpu_seconds_total", "nats-server"},
		{"schedworker 0", "schedworker_members 2", "worker.Run"},
		{"schedworker 1", "schedworker_members 2", "worker.Run"},
		{"generator", "process_cpu_seconds_total", "generator.Serve"},
	}
	first := freePorts(t, len(children))
	address := func(i int) string { return fmt.Sprint("http://127.0.0.1:", int(first)+i) }
	var shown strings.Builder
	scraped := false
	cell := runFaults(t, `
load: {pods: 50, generators: 1}
sweep: {rate: max, workers: 2}
`, Options{RoleMetrics: RoleMetrics{FirstPort: first, Pprof: true}, Progress: &shown, onStorm: func(*topology) {
		for i, child := range children {
			wantPage(t, address(i)+"/healthz", "ok")
			wantPage(t, address(i)+"/readyz", "ok")
			wantPage(t, address(i)+"/metrics", child.metric)
			wantPage(t, address(i)+"/debug/pprof/goroutine?debug=1", child.frame)
		}
		scraped = true
	}})
	if !scraped {
		t.Errorf("the storm never began: %q", cell.InvalidBecause)
	}
	for i, child := range children {
		if !regexp.MustCompile(child.name + " +" + address(i) + "\n").MatchString(shown.String()) {
			t.Errorf("%s at %s is not in:\n%s", child.name, address(i), &shown)
		}
	}
}

func TestChildrenServeOnlyWhatIsAskedFor(t *testing.T) {
	p, err := profile.Load("testdata/small.yaml", profile.Overrides{})
	must(t, err)
	plan := func(first uint16) (metricsPlan, error) {
		return Options{Profile: p, Progress: io.Discard, RoleMetrics: RoleMetrics{FirstPort: first}}.planMetrics()
	}
	if closed, err := plan(0); err != nil || len(closed) > 0 {
		t.Errorf("by default: %v, %v", closed, err)
	}
	open, err := plan(freePorts(t, 4))
	must(t, err)
	api := open.of(roles.API.Name, 0)
	if api.Pprof || !strings.HasPrefix(api.Listen, "127.0.0.1:") {
		t.Errorf("fakeapi would serve %+v", api)
	}

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	_, err = plan(uint16(taken.Addr().(*net.TCPAddr).Port))
	wantError(t, err, "no port for fakeapi", "choose another first port")
}
