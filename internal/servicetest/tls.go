// Package servicetest starts real clusters of etcd and NATS on loopback, for tests.
package servicetest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/secret"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// NewTLS returns a certificate that is its own CA, good for servers on loopback and for clients.
func NewTLS(tb testing.TB) secret.TLS {
	public, key, err := ed25519.GenerateKey(nil)
	check(tb, err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.Organization = []string{rand.Text()}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	check(tb, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	check(tb, err)
	cert := secret.Text(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	return secret.TLS{CA: cert, Cert: cert, Key: secret.Text(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes}))}
}

// File returns the path of a new file that holds text.
func File(tb testing.TB, text secret.Text) string {
	path := filepath.Join(tb.TempDir(), "secret")
	check(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// freeAddresses returns distinct ones, for members that must know each other before they start.
func freeAddresses(tb testing.TB, count int) []string {
	addresses := make([]string, count)
	for i := range addresses {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		check(tb, err)
		defer listener.Close()
		addresses[i] = listener.Addr().String()
	}
	return addresses
}
