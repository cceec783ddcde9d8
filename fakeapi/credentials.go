package fakeapi

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/podstorm/podstorm/internal/secret"
)

// serverName is what clients expect of the certificate, so that it holds on any address.
const serverName = "fakeapi"

// credentials are a self-signed certificate and the one bearer token.
type credentials struct {
	Certificate string `json:"certificate"`
	Key         string `json:"key"`
	Token       string `json:"token"`

	pair tls.Certificate
}

func loadOrCreateCredentials(dir string) (c credentials, err error) {
	path := filepath.Join(dir, "credentials.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = createCredentials(path)
	}
	if err != nil {
		return c, err
	}
	if err = json.Unmarshal(data, &c); err == nil {
		c.pair, err = tls.X509KeyPair([]byte(c.Certificate), []byte(c.Key))
	}
	if err != nil || c.Token == "" {
		return c, fmt.Errorf("%s is damaged: delete it for new credentials, and give clients the new kubeconfig", path)
	}
	return c, nil
}

func createCredentials(path string) ([]byte, error) {
	certificate, key, err := selfSign()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(credentials{Certificate: certificate, Key: key, Token: rand.Text()})
	if err != nil {
		return nil, err
	}
	return data, secret.WriteFile(path, data)
}

func selfSign() (certificatePEM, keyPEM string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: serverName},
		DNSNames:              []string{serverName, "localhost"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		NotBefore:             time.Now().Add(-24 * time.Hour),
		NotAfter:              time.Now().AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
		IsCA:                  true,
	}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	keyBytes, keyErr := x509.MarshalPKCS8PrivateKey(key)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", certificate), encode("PRIVATE KEY", keyBytes), errors.Join(certificateErr, keyErr)
}
