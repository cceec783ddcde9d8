package fakeapi

import (
	"fmt"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/secret"
)

// Options configures a Server. The zero value is a throwaway cluster on a free loopback port.
type Options struct {
	// Listen is the address to serve on, as host:port.
	Listen string
	// DataDir keeps the credentials and embedded etcd's data across restarts.
	// Without it, they go to a temporary folder that Close removes.
	DataDir string
	// Etcd lists the endpoints of a running etcd, to use instead of an embedded one.
	Etcd []string
	// EtcdCredentials are for an Etcd that asks for TLS or a user.
	EtcdCredentials EtcdCredentials
	// EtcdWait is how long Start waits for an Etcd that is away, if over 3 seconds.
	EtcdWait time.Duration
	// EtcdPrefix is the part of etcd that the server owns. It takes the prefix
	// over from any other server, which stops within about a second.
	EtcdPrefix string
	// KeepJournal stores the history of all changes beside the objects, for an audit.
	KeepJournal bool
	// Kubelets run the pods that are bound to a node. Without them a bound pod
	// stays Pending, counts as ready, and is deleted without a grace period.
	Kubelets bool
	// KubeletSettings matter only with Kubelets.
	KubeletSettings KubeletSettings
}

// KubeletSettings are the kubelets' Seed, PullRate in bytes a second, ImageSize
// in bytes for an image that no node lists, and StartTime. Zero is the default.
type KubeletSettings = apiext.KubeletSettings

// EtcdCredentials admit the server to a running etcd. Printing them shows only the User.
type EtcdCredentials struct {
	// CA, and a client's Cert and Key, are PEM text. Without a CA, the system's are trusted.
	CA, Cert, Key string
	// User and Password are for etcd's own authentication.
	User, Password string
}

func (c EtcdCredentials) String() string { return fmt.Sprintf("(credentials of user %q)", c.User) }

// GoString hides the secrets from %#v.
func (c EtcdCredentials) GoString() string { return c.String() }

func (o Options) etcdAccess() etcd.Access {
	c := o.EtcdCredentials
	return etcd.Access{Endpoints: o.Etcd, Wait: o.EtcdWait, Credentials: etcd.Credentials{
		TLS:  secret.TLS{CA: secret.Text(c.CA), Cert: secret.Text(c.Cert), Key: secret.Text(c.Key)},
		User: c.User, Password: secret.Text(c.Password),
	}}
}
