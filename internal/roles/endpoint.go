package roles

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Endpoint is where a fakeapi listens, and the host by which others reach it. The zero value is loopback.
type Endpoint struct{ Listen, Advertise string }

// BindFlags adds --listen and --advertise.
func (e *Endpoint) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&e.Listen, "listen", "", "`address` that fakeapi serves on, such as 0.0.0.0:6443 (default: a free port on loopback)")
	flags.StringVar(&e.Advertise, "advertise", "", "`host` by which other hosts reach fakeapi (default: that of --listen)")
}

// Check names the flag to change.
func (e Endpoint) Check() error {
	host, _, err := net.SplitHostPort(e.Listen)
	switch {
	case e == Endpoint{}:
		return nil
	case err != nil:
		return fmt.Errorf("--listen takes HOST:PORT, such as 0.0.0.0:6443: %w", err)
	case e.Advertise == "" && (host == "" || net.ParseIP(host).IsUnspecified()):
		return errors.New("--listen names no host that others could dial: add --advertise with this host's name or address")
	case strings.ContainsAny(e.Advertise, ":/") && net.ParseIP(e.Advertise) == nil:
		return errors.New("--advertise takes a host's name or address, without scheme or port")
	}
	return nil
}

// Settle keeps the port that a fakeapi took, for the next one, and returns the way to it from other hosts.
func (e *Endpoint) Settle(local APIAccess) APIAccess {
	host, _, _ := net.SplitHostPort(e.Listen) // It has been checked, or is empty.
	own, port, _ := net.SplitHostPort(local.Address)
	if e.Listen == "" {
		host = own
	}
	e.Listen, local.Address = net.JoinHostPort(host, port), net.JoinHostPort(cmp.Or(e.Advertise, host), port)
	return local
}

// APIAccess is the way to a fakeapi. It travels in place of a kubeconfig, which could name commands and files.
type APIAccess struct {
	Address, ServerName, Token string
	CA                         []byte
}

// WriteKubeconfig replaces the file at path.
func (a APIAccess) WriteKubeconfig(path string) error {
	const name = "podstorm"
	config := clientcmdapi.NewConfig()
	config.Clusters[name] = &clientcmdapi.Cluster{Server: "https://" + a.Address, CertificateAuthorityData: a.CA, TLSServerName: a.ServerName}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: a.Token}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.CurrentContext = name
	text, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	// Someone may be reading the file while fakeapi restarts.
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+".new", text, 0o600)); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
