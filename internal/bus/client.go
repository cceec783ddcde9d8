package bus

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/secret"
)

const (
	connectTimeout = 3 * time.Second
	retryPause     = 50 * time.Millisecond
	// electionTimeout is what a cluster that has answered gets to find a leader.
	electionTimeout = 20 * time.Second
)

// Connect returns JetStream on a server that has answered. The connection
// comes back by itself if it breaks, to any member of a cluster.
func (a Access) Connect(ctx context.Context) (jetstream.JetStream, error) {
	conn, err := a.dial(ctx)
	if err != nil {
		return nil, err
	}
	// A publisher that waited for acknowledgements would not be open loop.
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(1<<20), jetstream.WithPublishAsyncTimeout(10*time.Second))
	if err == nil {
		err = Retry(ctx, func(ctx context.Context) error {
			_, err := js.AccountInfo(ctx)
			return err
		})
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("NATS at %s: %w: start it with JetStream on (-js), and most members of a cluster", a, err)
	}
	return js, nil
}

// Retry repeats a request to JetStream while it gets no answer, or hears that
// there is no leader, for as long as a restart or an election may take.
func Retry(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, electionTimeout)
	defer cancel()
	for limit := time.Second; ; {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err := request(attempt)
		if attempt.Err() != nil {
			limit += time.Second / 2
		}
		cancel()
		if !isPassing(err) || pause.For(ctx, retryPause) != nil {
			return err
		}
	}
}

func isPassing(err error) bool {
	const noLeader, streamOffline jetstream.ErrorCode = 10008, 10118
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode == noLeader || refusal.ErrorCode == streamOffline
	}
	return err != nil && !errors.Is(err, nats.ErrConnectionClosed) &&
		!errors.Is(err, jetstream.ErrJetStreamNotEnabled) && !errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}

// The client splits at every comma, and would look up part of a secret as a host.
var commaInCredentials = regexp.MustCompile(`(^|://)[^@/]*,[^@/]*@`)

func (a Access) dial(ctx context.Context) (*nats.Conn, error) {
	if commaInCredentials.MatchString(a.URL) {
		return nil, fmt.Errorf("NATS at %s: begin each address with its scheme, and write a comma in credentials as %%2C", a)
	}
	if a.URL == "" {
		return nil, errors.New("NATS has no address: give --nats")
	}
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, a.Wait)
	defer cancel()
	for {
		conn, err := nats.Connect(a.URL, options...)
		switch _, malformed := errors.AsType[*url.Error](err); {
		case err == nil:
			return conn, nil
		case malformed:
			// The parser's message would repeat the credentials.
			return nil, fmt.Errorf("%s is not a NATS address: give one such as nats://127.0.0.1:4222", a)
		case errors.Is(err, nats.ErrAuthorization), strings.Contains(err.Error(), "nkey"):
			return nil, fmt.Errorf("NATS at %s: %w: check the credentials: --nats-token-file, --nats-user and its password, --nats-creds, or those in the URL", a, err)
		case secret.TLSCure(err, "nats") != "":
			return nil, fmt.Errorf("NATS at %s: %w: %s", a, err, secret.TLSCure(err, "nats"))
		case ctx.Err() != nil || pause.For(ctx, retryPause) != nil:
			return nil, fmt.Errorf("NATS at %s: %w: check the address, that it is running, and whether it wants a client certificate (--nats-cert)", a, err)
		}
	}
}

// Redact removes the credentials from addresses.
func Redact(addresses string) string {
	// Commas would not do for splitting: a password may hold one.
	parts := strings.Split(addresses, "://")
	for i, part := range parts {
		parts[i] = part[strings.LastIndexByte(part, '@')+1:]
	}
	return strings.Join(parts, "://")
}
