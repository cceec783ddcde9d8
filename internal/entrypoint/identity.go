package main

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"time"
)

const certificateFile, keyFile = "cert.pem", "key.pem"

// shareIdentity returns the certificate in dir, after making it and its key if there is none.
// Containers that race here all get the same one.
func shareIdentity(dir string, hosts []string) ([]byte, error) {
	certificate, key, err := newIdentity(hosts)
	if err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".draft-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	// The containers run as different users. What keeps others out is that they lack the volume.
	err = cmp.Or(
		os.WriteFile(filepath.Join(draft, certificateFile), certificate, 0o444),
		os.WriteFile(filepath.Join(draft, keyFile), key, 0o444),
		os.Chmod(draft, 0o755))
	if err != nil {
		return nil, err
	}
	// A rename never replaces a folder that has files, so the first one stands.
	lost := os.Rename(draft, dir)
	if certificate, err = os.ReadFile(filepath.Join(dir, certificateFile)); err != nil {
		return nil, cmp.Or(lost, err)
	}
	return certificate, nil
}

// newIdentity returns a certificate and its key, as PEM. It is its own authority, and serves both ends of a connection.
func newIdentity(hosts []string) (certificatePEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "podstorm"},
		DNSNames:  hosts,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), nil
}
