package bus

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const connectTimeout = 3 * time.Second

// Connect returns JetStream on a server that has answered. The addresses are
// URLs separated by commas. The connection comes back by itself if it breaks.
func Connect(ctx context.Context, addresses string) (jetstream.JetStream, error) {
	conn, err := nats.Connect(addresses, nats.Timeout(connectTimeout), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond))
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		// The parser's message would repeat the credentials.
		return nil, fmt.Errorf("%s is not a NATS address: give one such as nats://127.0.0.1:4222", Redact(addresses))
	}
	if err != nil {
		return nil, fmt.Errorf("NATS at %s: %w: check the address and that it is running", Redact(addresses), err)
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

var credentials = regexp.MustCompile(`([a-z]+://)?[^,]*@`)

// Redact removes the credentials from addresses.
func Redact(addresses string) string { return credentials.ReplaceAllString(addresses, "$1") }
