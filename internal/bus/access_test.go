package bus_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/secret"
	"github.com/podstorm/podstorm/internal/servicetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect goes as a child does: from flags, through JSON.
func connect(t *testing.T, args ...string) error {
	var given, sent bus.Access
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	given.BindFlags(flags)
	check(t, flags.Parse(args))
	data, err := json.Marshal(given)
	check(t, err)
	check(t, json.Unmarshal(data, &sent))
	js, err := sent.Connect(t.Context())
	if shown := fmt.Sprintf("%v %#v %v", sent, sent, err); strings.Contains(shown, "hush") || strings.Contains(shown, "PRIVATE") {
		t.Errorf("a secret shows in %s", shown)
	}
	if err == nil {
		js.Conn().Close()
	}
	return err
}

func TestTLSAndAPassword(t *testing.T) {
	good, other := servicetest.NewTLS(t), servicetest.NewTLS(t)
	file := func(text secret.Text) string { return servicetest.File(t, text) }
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{CaFile: file(good.CA), CertFile: file(good.Cert), KeyFile: file(good.Key), Verify: true})
	check(t, err)
	config.MinVersion = tls.VersionTLS13
	nats := servicetest.StartNATS(t, &server.Options{TLSConfig: config, TLSTimeout: 30, Username: "me", Password: "hush"})
	t.Setenv("PODSTORM_NATS_PASSWORD", "hush")
	base := []string{"--nats", nats.ClientURL(), "--nats-user", "me", "--nats-ca", file(good.CA)}
	cert := []string{"--nats-cert", file(good.Cert), "--nats-key", file(good.Key)}
	check(t, connect(t, append(base, cert...)...))
	for cure, args := range map[string][]string{
		"give the CA":           append(cert, "--nats-ca", file(other.CA)),
		"client certificate":    nil,
		"check the credentials": append(cert, "--nats-password-file", file("hush-hush")),
		"belong together":       append(cert, "--nats-key", file(other.Key)),
	} {
		if err := connect(t, append(base, args...)...); err == nil || !strings.Contains(err.Error(), cure) {
			t.Errorf("got %v, want %q", err, cure)
		}
	}
}

func TestATokenFromAFile(t *testing.T) {
	nats := servicetest.StartNATS(t, &server.Options{Authorization: "hush"})
	check(t, connect(t, "--nats", nats.ClientURL(), "--nats-token-file", servicetest.File(t, "hush\n")))
}

func TestConnectWaitsForARestart(t *testing.T) {
	dir := t.TempDir()
	nats, err := bus.Start(dir)
	check(t, err)
	access := bus.Access{URL: nats.URL(), Wait: time.Minute}
	nats.Close()
	connected := make(chan error)
	go func() {
		js, err := access.Connect(t.Context())
		if err == nil {
			js.Conn().Close()
		}
		connected <- err
	}()
	select {
	case err := <-connected:
		t.Fatalf("it did not wait: %v", err)
	case <-time.After(200 * time.Millisecond):
	}
	nats, err = bus.Start(dir)
	check(t, err)
	defer nats.Close()
	check(t, <-connected)
}
