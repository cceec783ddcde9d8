package bus

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/secret"
)

// Access is the way to a running NATS. It names no file, so it holds on any
// host. Its JSON has the secrets; String has none.
type Access struct {
	// URL lists servers, separated by commas. Each may hold credentials.
	URL             string
	TLS             secret.TLS
	User            string      `json:",omitempty"`
	Password, Token secret.Text `json:",omitempty"`
	// Creds is the content of a creds file: a user's JWT and seed.
	Creds secret.Text `json:",omitempty"`
	// Wait is how long Connect tries a NATS that is away.
	Wait time.Duration
}

// BindFlags adds --nats and the flags that go with it.
func (a *Access) BindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.URL, "nats", "", "`URLs` of a running NATS with JetStream, separated by commas")
	a.TLS.BindFlags(flags, "nats")
	flags.StringVar(&a.User, "nats-user", "", "`name` of the NATS user")
	a.Password.BindFileOrVariable(flags, "nats-password", "the NATS user's password")
	a.Token.BindFileOrVariable(flags, "nats-token", "the NATS token")
	a.Creds.BindFile(flags, "nats-creds", "creds `file` with a NATS user's JWT and seed")
	flags.DurationVar(&a.Wait, "nats-wait", 0, "`time` to wait at the start for a NATS that is away")
}

// String returns the addresses without their credentials.
func (a Access) String() string { return Redact(a.URL) }

func (a Access) options() ([]nats.Option, error) {
	if (a.User == "") != (a.Password == "") {
		return nil, errors.New("a NATS user and a password go together: give --nats-user, and --nats-password-file or PODSTORM_NATS_PASSWORD")
	}
	options := []nats.Option{
		nats.Timeout(connectTimeout), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		// The client would print each broken connection, which it mends by itself.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
		nats.ReconnectWait(retryPause), nats.ReconnectJitter(retryPause, retryPause),
		// By default a frozen server holds a publisher for a minute, and is left after six.
		nats.FlusherTimeout(5 * time.Second), nats.PingInterval(3 * time.Second),
		nats.UserInfo(a.User, string(a.Password)), nats.Token(string(a.Token)),
	}
	if a.Creds != "" {
		options = append(options, nats.UserCredentialBytes([]byte(a.Creds+"\n")))
	}
	config, err := a.TLS.Config("nats")
	if config != nil {
		options = append(options, nats.Secure(config))
	}
	return options, err
}
