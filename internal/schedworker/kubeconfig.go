package schedworker

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podstorm/podstorm/internal/textfile"
)

const maxKubeconfigSize = 16 << 20

// loadKubeconfig reads that file alone. Unlike client-go's usual loader, it
// never falls back on another file or on the cluster that the process runs in.
func loadKubeconfig(path string) (*rest.Config, error) {
	if path == "" {
		return nil, errors.New("--kubeconfig is empty: name a file")
	}
	text, err := textfile.Read(path, maxKubeconfigSize)
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %w", err)
	}
	config, err := parseKubeconfig(path, text)
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %s: %w", path, err)
	}
	return config, nil
}

func parseKubeconfig(path string, text []byte) (*rest.Config, error) {
	file, err := clientcmd.Load(text)
	if err != nil {
		return nil, fmt.Errorf("cannot be read as a kubeconfig; correct it or name another file: %w", err)
	}
	current := file.Contexts[file.CurrentContext]
	switch {
	case file.CurrentContext == "":
		return nil, errors.New("has no current-context; set it to the context of the cluster to use")
	case current == nil:
		return nil, fmt.Errorf("current-context %q is not among its contexts; correct the name", file.CurrentContext)
	case file.Clusters[current.Cluster] == nil || file.Clusters[current.Cluster].Server == "":
		return nil, fmt.Errorf("has no server for cluster %q; add it under clusters", current.Cluster)
	case current.AuthInfo != "" && file.AuthInfos[current.AuthInfo] == nil:
		return nil, fmt.Errorf("has no user %q; add it under users", current.AuthInfo)
	}

	// Paths to certificates and keys are relative to the file.
	file.Clusters[current.Cluster].LocationOfOrigin = path
	if user := file.AuthInfos[current.AuthInfo]; user != nil {
		user.LocationOfOrigin = path
	}
	if err := clientcmd.ResolveLocalPaths(file); err != nil {
		return nil, err
	}
	return clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
}
