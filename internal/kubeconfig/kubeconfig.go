// Package kubeconfig reads and writes the one file that it is given. Unlike client-go's usual
// loader, it never falls back on another file or on the cluster that the process runs in.
package kubeconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const maxSize = 16 << 20

// Access is one context of a kubeconfig.
type Access struct {
	REST *rest.Config
	file *clientcmdapi.Config
}

// Load takes the file's current context if context is empty.
func Load(path, context string) (*Access, error) {
	if path == "" {
		return nil, errors.New("--kubeconfig is missing or empty: name a file")
	}
	text, err := textfile.Read(path, maxSize)
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %w", err)
	}
	a := &Access{}
	if a.file, err = narrow(text, path, context); err == nil {
		a.REST, err = clientcmd.NewDefaultClientConfig(*a.file, &clientcmd.ConfigOverrides{}).ClientConfig()
	}
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig %s: %w", path, err)
	}
	return a, nil
}

// Context is the name of the context.
func (a *Access) Context() string { return a.file.CurrentContext }

// Write saves a kubeconfig with no other context, which only the user can read.
func (a *Access) Write(path string) error { return clientcmd.WriteToFile(*a.file, path) }

func narrow(text []byte, path, context string) (*clientcmdapi.Config, error) {
	if err := yamldoc.CheckAliases(text); err != nil {
		return nil, err
	}
	file, err := clientcmd.Load(text)
	if err != nil {
		return nil, fmt.Errorf("cannot be read as a kubeconfig; correct it or name another file: %w", err)
	}
	file.CurrentContext = cmp.Or(context, file.CurrentContext)
	switch chosen := file.Contexts[file.CurrentContext]; {
	case file.CurrentContext == "":
		return nil, errors.New("has no current-context; set it to the context of the cluster to use")
	case chosen == nil:
		return nil, fmt.Errorf("%q is not among its contexts %q; correct the name", file.CurrentContext, slices.Sorted(maps.Keys(file.Contexts)))
	case file.Clusters[chosen.Cluster] == nil || file.Clusters[chosen.Cluster].Server == "":
		return nil, fmt.Errorf("has no server for cluster %q; add it under clusters", chosen.Cluster)
	// Logs and errors quote the address.
	case strings.Contains(file.Clusters[chosen.Cluster].Server, "@"):
		return nil, fmt.Errorf("the server of cluster %q has credentials in its address; move them under users", chosen.Cluster)
	case chosen.AuthInfo != "" && file.AuthInfos[chosen.AuthInfo] == nil:
		return nil, fmt.Errorf("has no user %q; add it under users", chosen.AuthInfo)
	}
	if err := clientcmdapi.MinifyConfig(file); err != nil {
		return nil, err
	}
	// Paths to certificates and keys are relative to the file.
	for _, cluster := range file.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range file.AuthInfos {
		user.LocationOfOrigin = path
	}
	return file, clientcmd.ResolveLocalPaths(file)
}
