package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRacingContainersShareOneIdentity(t *testing.T) {
	path := filepath.Join(t.TempDir(), "identity")
	identities := make([][]byte, 8)
	var containers errgroup.Group
	for i := range identities {
		containers.Go(func() (err error) {
			identities[i], err = shareIdentity(path, []string{"etcd"})
			return err
		})
	}
	must(t, containers.Wait())
	kept, err := os.ReadFile(filepath.Join(path, certificateFile))
	must(t, err)
	for i, identity := range identities {
		if !bytes.Equal(identity, kept) {
			t.Errorf("container %d has an identity of its own", i)
		}
	}
}

func TestAnIdentityAdmitsOnlyItself(t *testing.T) {
	config := func() *tls.Config {
		identity, key, err := newIdentity([]string{"etcd"})
		must(t, err)
		pair, err := tls.X509KeyPair(identity, key)
		must(t, err)
		pool := x509.NewCertPool()
		pool.AppendCertsFromPEM(identity)
		return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert, ServerName: "etcd"}
	}
	ours, stranger := config(), config()
	stranger.RootCAs = ours.RootCAs
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	admit := func(client *tls.Config) error {
		near, err := net.Dial("tcp", listener.Addr().String())
		must(t, err)
		defer near.Close()
		far, err := listener.Accept()
		must(t, err)
		defer far.Close()
		go func() { _ = tls.Client(near, client).Handshake() }() // The server's verdict is the one that counts.
		return tls.Server(far, ours).HandshakeContext(t.Context())
	}
	must(t, admit(ours))
	if admit(stranger) == nil {
		t.Error("another stack's identity was admitted")
	}
}

func TestDataOutlivesARestartButNotTheStack(t *testing.T) {
	dir := t.TempDir()
	data := filepath.Join(dir, "member", "wal")
	must(t, clearUnlessOf([]byte("first"), dir))
	must(t, os.MkdirAll(data, 0o700))

	must(t, clearUnlessOf([]byte("first"), dir))
	_, err := os.Stat(data)
	must(t, err)

	must(t, clearUnlessOf([]byte("second"), dir))
	if _, err := os.Stat(data); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the first stack's data is still there: %v", err)
	}
}
