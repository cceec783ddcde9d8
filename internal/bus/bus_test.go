package bus_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/bus"
)

func TestTheEmbeddedServerAdmitsOnlyItsToken(t *testing.T) {
	server, err := bus.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	js, err := bus.Access{URL: server.URL()}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	js.Conn().Close()

	address, err := url.Parse(server.URL())
	if err != nil || address.Hostname() != "127.0.0.1" {
		t.Fatalf("it listens on %s (%v), want loopback", bus.Redact(server.URL()), err)
	}
	for credentials, want := range map[string]string{
		"":            "check the credentials",
		"secret@":     "check the credentials",
		"secret%zz@":  "not a NATS address",
		"me:secret,@": "%2C",
	} {
		_, err := bus.Access{URL: "nats://" + credentials + address.Host}.Connect(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), address.Host) || strings.Contains(err.Error(), "secret") {
			t.Errorf("with %q: got %v, want the address, %q and no secret", credentials, err, want)
		}
	}
}

func TestAFolderThatCannotBeMadeIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := bus.Start(file); err == nil || !strings.Contains(err.Error(), file+": not a directory") {
		t.Errorf("got %v, want the reason", err)
	}
}

func TestRedact(t *testing.T) {
	for addresses, want := range map[string]string{
		"nats://a:1,b:2":                   "nats://a:1,b:2",
		"nats://token@a:1":                 "nats://a:1",
		"me:p@ss@a:1":                      "a:1",
		"nats://me:pa,ss@a:1":              "nats://a:1",
		"nats://me:x@a:1, tls://you:y@b:2": "nats://a:1, tls://b:2",
		"nats://a:1,nats://token@b:2":      "nats://a:1,nats://b:2",
	} {
		if got := bus.Redact(addresses); got != want {
			t.Errorf("%s: got %s, want %s", addresses, got, want)
		}
	}
}
