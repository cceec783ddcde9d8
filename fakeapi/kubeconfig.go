package fakeapi

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podstorm/podstorm/internal/kubeconfig"
)

// URL is where clients on this machine reach the server.
func (s *Server) URL() string {
	address := *s.address
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "https://" + address.String()
}

// RESTConfig returns a client-go configuration for the server, without a rate limit.
func (s *Server) RESTConfig() *rest.Config {
	return &rest.Config{
		Host:            s.URL(),
		BearerToken:     s.credentials.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: []byte(s.credentials.Certificate), ServerName: serverName},
		QPS:             -1,
	}
}

// WriteKubeconfig saves a kubeconfig for the server. It replaces one that it
// wrote before, and refuses any other file: that may be the way to real clusters.
func (s *Server) WriteKubeconfig(path string) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	return kubeconfig.Save(path, s.RESTConfig())
}

func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		old, err := clientcmd.LoadFromFile(path)
		if info.Size() == 0 || err == nil && len(old.Clusters) == 1 && old.Clusters[kubeconfig.OwnName] != nil {
			return nil
		}
	}
	return fmt.Errorf("%s is not a kubeconfig that fakeapi wrote, so it is left alone: choose another path (%w)", path, fs.ErrExist)
}
