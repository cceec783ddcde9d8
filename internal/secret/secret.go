// Package secret holds credentials by their content, not their path, so that
// they can travel to a process on another host.
package secret

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// Text prints as a placeholder. JSON carries it as it is: keep that out of results.
type Text string

func (t Text) String() string {
	if t == "" {
		return ""
	}
	return "(secret)"
}

// GoString hides the text from %#v.
func (t Text) GoString() string { return t.String() }

// BindFile adds a flag that names a file, and reads it into t.
func (t *Text) BindFile(flags *pflag.FlagSet, name, usage string) {
	flags.Var(&fileFlag{content: t}, name, usage)
}

// BindFileOrVariable adds --NAME-file, and takes PODSTORM_NAME without it.
// There is no --NAME, which the process list would show.
func (t *Text) BindFileOrVariable(flags *pflag.FlagSet, name, what string) {
	variable := "PODSTORM_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	*t = Text(os.Getenv(variable))
	t.BindFile(flags, name+"-file", fmt.Sprintf("`file` that holds %s (default: $%s)", what, variable))
}

type fileFlag struct {
	path    string
	content *Text
}

func (f *fileFlag) String() string { return f.path }
func (*fileFlag) Type() string     { return "file" }

func (f *fileFlag) Set(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	f.path, *f.content = path, Text(strings.TrimRight(string(data), "\r\n"))
	if *f.content == "" {
		return errors.New("the file is empty")
	}
	return nil
}

// TLS is PEM text. Without a CA, the system's are trusted.
type TLS struct {
	CA, Cert, Key Text `json:",omitempty"`
}

// BindFlags adds --SERVICE-ca, --SERVICE-cert and --SERVICE-key.
func (t *TLS) BindFlags(flags *pflag.FlagSet, service string) {
	t.CA.BindFile(flags, service+"-ca", "PEM `file` of the CA that signed the certificates of --"+service)
	t.Cert.BindFile(flags, service+"-cert", "PEM `file` of a client certificate for --"+service)
	t.Key.BindFile(flags, service+"-key", "PEM `file` of that certificate's key")
}

// Config is nil if nothing is set. Errors name the flags of service.
func (t TLS) Config(service string) (config *tls.Config, err error) {
	if t == (TLS{}) {
		return config, nil
	}
	config = &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, fmt.Errorf("--%s-ca holds no certificate: give a PEM file", service)
		}
	}
	if t.Cert != "" || t.Key != "" {
		pair, err := tls.X509KeyPair([]byte(t.Cert), []byte(t.Key))
		if err != nil {
			return nil, fmt.Errorf("--%s-cert and --%[1]s-key: %w: give both, as PEM files that belong together", service, err)
		}
		// Certificates would hold back one from another CA, and the server would call it missing.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	return config, nil
}

// TLSCure says what to do about a failed handshake, or is empty for another
// error. It reads the text, which is all that gRPC keeps.
func TLSCure(err error, service string) string {
	switch text := err.Error(); {
	case strings.Contains(text, "x509: certificate signed by unknown authority"):
		return fmt.Sprintf("give the CA that signed its certificate as --%s-ca", service)
	case strings.Contains(text, "x509: "):
		return fmt.Sprintf("check --%s-ca, and that the server's certificate is in date and names this address", service)
	case strings.Contains(text, "remote error: tls: "):
		return fmt.Sprintf("give a client certificate that it trusts as --%s-cert and --%[1]s-key", service)
	case strings.Contains(text, "does not look like a TLS handshake"), strings.Contains(text, "secure connection not available"):
		return fmt.Sprintf("turn its TLS on, or ask for none in --%s, --%[1]s-ca and --%[1]s-cert", service)
	}
	return ""
}
