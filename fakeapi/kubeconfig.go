package fakeapi

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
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

const contextName = "podstorm"

// WriteKubeconfig saves a kubeconfig for the server. It replaces one that it
// wrote before, and refuses any other file: that may be the way to real clusters.
func (s *Server) WriteKubeconfig(path string) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	client := s.RESTConfig()
	config := clientcmdapi.NewConfig()
	config.Clusters[contextName] = &clientcmdapi.Cluster{Server: client.Host, CertificateAuthorityData: client.CAData, TLSServerName: client.ServerName}
	config.AuthInfos[contextName] = &clientcmdapi.AuthInfo{Token: client.BearerToken}
	config.Contexts[contextName] = &clientcmdapi.Context{Cluster: contextName, AuthInfo: contextName}
	config.CurrentContext = contextName
	data, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	return writePrivate(path, data)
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
		if info.Size() == 0 || err == nil && len(old.Clusters) == 1 && old.Clusters[contextName] != nil {
			return nil
		}
	}
	return fmt.Errorf("%s is not a kubeconfig that fakeapi wrote, so it is left alone: choose another path (%w)", path, fs.ErrExist)
}
