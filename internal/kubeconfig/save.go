package kubeconfig

import (
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/podstorm/podstorm/internal/secret"
)

// OwnName is that of the cluster, the user and the context in a file from Save.
const OwnName = "podstorm"

// Save writes the way to a fakeapi: an address, a CA and a token. It replaces
// the file whole, since someone may be reading it while fakeapi restarts.
func Save(path string, api *rest.Config) error {
	config := clientcmdapi.NewConfig()
	config.Clusters[OwnName] = &clientcmdapi.Cluster{Server: api.Host, CertificateAuthorityData: api.CAData, TLSServerName: api.ServerName}
	config.AuthInfos[OwnName] = &clientcmdapi.AuthInfo{Token: api.BearerToken}
	config.Contexts[OwnName] = &clientcmdapi.Context{Cluster: OwnName, AuthInfo: OwnName}
	config.CurrentContext = OwnName
	text, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	return secret.WriteFile(path, text)
}
