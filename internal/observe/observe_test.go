package observe

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

func start(t *testing.T, pprof bool) (*Server, string) {
	t.Helper()
	s, err := Start(Settings{Listen: "127.0.0.1:0", Pprof: pprof})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, "http://" + s.Address()
}

// wantProbe expects success if failure is empty.
func wantProbe(t *testing.T, address, failure string) {
	t.Helper()
	err := Probe(t.Context(), address)
	if (err == nil) != (failure == "") || err != nil && !strings.Contains(err.Error(), failure) {
		t.Errorf("%s: got %v, want %q", address, err, failure)
	}
}

func TestHealthAndReadiness(t *testing.T) {
	s, base := start(t, false)
	wantProbe(t, base+"/healthz", "")
	wantProbe(t, base+"/readyz", "503 Service Unavailable: starting")
	s.Ready()
	wantProbe(t, base+"/readyz", "")
	s.ReadyWhen(func(context.Context) error { return errors.New("the bus is away") })
	wantProbe(t, base+"/readyz", "the bus is away")
	wantProbe(t, base+"/healthz", "")
	s.Close()
	wantProbe(t, base+"/healthz", base)
}

func TestMetrics(t *testing.T) {
	s, base := start(t, false)
	counter := prometheus.NewCounter(prometheus.CounterOpts{Name: "own_total"})
	s.Registry.MustRegister(counter)
	counter.Add(3)
	response, err := http.Get(base + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	for _, want := range []string{"\nown_total 3\n", "\ngo_goroutines ", "\nprocess_cpu_seconds_total "} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %q in /metrics (%v)", want, err)
		}
	}
}

func TestPprofIsOnRequestAndHidesArguments(t *testing.T) {
	_, without := start(t, false)
	wantProbe(t, without+"/debug/pprof/heap", "404")
	_, with := start(t, true)
	wantProbe(t, with+"/debug/pprof/heap", "")
	wantProbe(t, with+"/debug/pprof/cmdline", "404")
}

func TestSettings(t *testing.T) {
	off, err := Start(Settings{})
	if err != nil || off.Address() != "" || off.Close() != nil {
		t.Errorf("the zero settings gave %+v, %v", off, err)
	}
	taken, _ := start(t, false)
	for want, settings := range map[string]Settings{
		"add --metrics-listen":   {Pprof: true},
		"takes HOST:PORT":        {Listen: "9090"},
		"address already in use": {Listen: taken.Address()},
	} {
		if _, err := Start(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", settings, err, want)
		}
	}
}

func TestProbeTakesOnlyTheNamedServersWord(t *testing.T) {
	_, healthy := start(t, false)
	redirecting := httptest.NewServer(http.RedirectHandler(healthy+"/healthz", http.StatusFound))
	defer redirecting.Close()
	wantProbe(t, redirecting.URL, "302")
	wantProbe(t, strings.TrimPrefix(healthy, "http://"), "is not a URL")
}
