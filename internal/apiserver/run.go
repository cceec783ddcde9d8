// Package apiserver is fakeapi as a process: the API, and the consumer that feeds it storms.
package apiserver

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/storm"
)

// Config says what to serve, and where storms come from.
type Config struct {
	fakeapi.Options
	// Bus is the way to NATS. Without a URL, no storms are consumed.
	Bus    bus.Access
	Stream string
}

// UseEtcd has the server keep its objects in a running etcd.
func (c *Config) UseEtcd(access etcd.Access) {
	given := access.Credentials
	c.Etcd, c.EtcdWait = access.Endpoints, access.Wait
	c.EtcdCredentials = fakeapi.EtcdCredentials{
		CA: string(given.CA), Cert: string(given.Cert), Key: string(given.Key), User: given.User, Password: string(given.Password),
	}
}

// Run serves until ctx ends. It calls ready once, and stops if that fails.
func Run(ctx context.Context, cfg Config, ready func(*fakeapi.Server) error) (err error) {
	// NATS comes first: a server that cannot work must not fence off one that does.
	var stream *storm.Stream
	if cfg.Bus.URL != "" {
		js, err := cfg.Bus.Connect(ctx)
		if err != nil {
			return err
		}
		defer js.Conn().Close()
		if stream, err = storm.Open(ctx, js, cfg.Stream); err != nil {
			return err
		}
	}
	server, err := fakeapi.Start(ctx, cfg.Options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Wait(ctx) })
	if stream != nil {
		group.Go(func() error { return stream.Consume(ctx, server) })
	}
	group.Go(func() error { return ready(server) })
	return group.Wait()
}
