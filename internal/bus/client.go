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
)

const connectTimeout = 3 * time.Second

// Connect returns JetStream on a server that has answered. The addresses are
// URLs separated by commas. The connection comes back by itself if it breaks.
func Connect(ctx context.Context, addresses string) (jetstream.JetStream, error) {
	conn, err := dial(addresses)
	if err != nil {
		return nil, err
	}
	// A publisher that waited for acknowledgements would not be open loop.
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(1<<20), jetstream.WithPublishAsyncTimeout(10*time.Second))
	if err == nil {
		probe, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		_, err = js.AccountInfo(probe)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("NATS at %s: %w: start it with JetStream on (-js)", Redact(addresses), err)
	}
	return js, nil
}

// The client splits at every comma, and would look up part of a secret as a host.
var commaInCredentials = regexp.MustCompile(`(^|://)[^@/]*,[^@/]*@`)

func dial(addresses string) (*nats.Conn, error) {
	shown := Redact(addresses)
	if commaInCredentials.MatchString(addresses) {
		return nil, fmt.Errorf("NATS at %s: begin each address with its scheme, and write a comma in credentials as %%2C", shown)
	}
	conn, err := nats.Connect(addresses, nats.Timeout(connectTimeout), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond))
	switch _, malformed := errors.AsType[*url.Error](err); {
	case malformed:
		// The parser's message would repeat the credentials.
		return nil, fmt.Errorf("%s is not a NATS address: give one such as nats://127.0.0.1:4222", shown)
	case errors.Is(err, nats.ErrAuthorization):
		return nil, fmt.Errorf("NATS at %s: %w: check the credentials in its URL", shown, err)
	case err != nil:
		return nil, fmt.Errorf("NATS at %s: %w: check the address and that it is running", shown, err)
	}
	return conn, nil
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
