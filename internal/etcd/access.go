package etcd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/secret"
)

// Access is the way to a running etcd. It names no file, so it holds on any
// host. Its JSON has the secrets; String has none.
type Access struct {
	Endpoints   []string
	Credentials Credentials
	// Wait is how long Connect waits for an etcd that is away, if over 3 seconds.
	Wait time.Duration
}

// Credentials are PEM text for TLS, and a user of etcd's own authentication.
type Credentials struct {
	secret.TLS
	User     string      `json:",omitempty"`
	Password secret.Text `json:",omitempty"`
}

// BindFlags adds --etcd and the flags that go with it.
func (a *Access) BindFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&a.Endpoints, "etcd", nil, "`endpoints` of a running etcd (default: an embedded one)")
	a.Credentials.BindFlags(flags, "etcd")
	flags.StringVar(&a.Credentials.User, "etcd-user", "", "`name` of the etcd user")
	a.Credentials.Password.BindFileOrVariable(flags, "etcd-password", "the etcd user's password")
	flags.DurationVar(&a.Wait, "etcd-wait", 0, "`time` to wait at the start for an etcd that is away (default 3s)")
}

// String returns the endpoints, without any credentials that were written into them.
func (a Access) String() string {
	shown := make([]string, len(a.Endpoints))
	for i, endpoint := range a.Endpoints {
		shown[i] = endpoint[strings.LastIndexByte(endpoint, '@')+1:]
	}
	return strings.Join(shown, ",")
}

func (a Access) check() error {
	plain := func(endpoint string) bool { return strings.HasPrefix(endpoint, "http://") }
	secure := func(endpoint string) bool { return strings.HasPrefix(endpoint, "https://") }
	switch c := a.Credentials; {
	case slices.ContainsFunc(a.Endpoints, func(e string) bool { return strings.Contains(e, "@") }):
		return errors.New("an etcd address cannot hold credentials: give them as --etcd-user and --etcd-password-file")
	case (c.User == "") != (c.Password == ""):
		return errors.New("an etcd user and a password go together: give --etcd-user, and --etcd-password-file or PODSTORM_ETCD_PASSWORD")
	// The client goes by the first scheme, and would drop TLS without a word.
	case slices.ContainsFunc(a.Endpoints, plain) && (c.TLS != secret.TLS{} || slices.ContainsFunc(a.Endpoints, secure)):
		return errors.New("an http:// address of etcd does not go with TLS: write https://")
	}
	return nil
}
