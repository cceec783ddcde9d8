package roles

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/kubeconfig"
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
	return kubeconfig.Save(path, &rest.Config{
		Host: "https://" + a.Address, BearerToken: a.Token, TLSClientConfig: rest.TLSClientConfig{CAData: a.CA, ServerName: a.ServerName},
	})
}
