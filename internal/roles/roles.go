// Package roles is what runs in the children of a coordinator or an agent:
// etcd, NATS, fakeapi, schedulers and generators.
package roles

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/process"
)

// ServeIfChild must be the first call of a program that starts roles, since each is that program run again.
func ServeIfChild() { process.ServeIfChild(Etcd, NATS, API, Worker, Generator) }

// ServiceConfig is for the roles Etcd and NATS.
type ServiceConfig struct {
	// Dir is a private folder.
	Dir     string
	Metrics observe.Settings
	// Crowded says that the scheduler runs on the same machine.
	Crowded bool
}

// Etcd answers with its endpoint. Only those who can enter the folder reach it.
var Etcd = process.Role[ServiceConfig, string]{
	Name: "etcd",
	Run: func(ctx context.Context, cfg ServiceConfig, ready func(string)) error {
		if collectLess(); cfg.Crowded {
			shareCores()
		}
		observer, err := observe.StartGlobal(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		socket := filepath.Join(cfg.Dir, "etcd.sock")
		server, err := etcd.Start(ctx, filepath.Join(cfg.Dir, "etcd"), socket)
		if err != nil {
			return err
		}
		observer.Ready()
		ready("unix://" + socket)
		select {
		case <-ctx.Done():
		case <-server.Stopped():
			err = errors.New("etcd stopped")
		}
		return errors.Join(err, server.Close())
	},
}

// NATS answers with its URL.
var NATS = process.Role[ServiceConfig, string]{
	Name: "nats",
	Run: func(ctx context.Context, cfg ServiceConfig, ready func(string)) error {
		if cfg.Crowded {
			shareCores()
		}
		observer, err := observe.Start(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		server, err := bus.Start(filepath.Join(cfg.Dir, "nats"))
		if err != nil {
			return err
		}
		defer server.Close()
		observer.Ready()
		ready(server.URL())
		<-ctx.Done()
		return nil
	},
}

// APIConfig is for the role API.
type APIConfig struct {
	apiserver.Config
	Metrics observe.Settings
	// Crowded says that the scheduler runs on the same machine.
	Crowded bool
}

// API answers with the way to it from its own host.
var API = process.Role[APIConfig, APIAccess]{
	Name: "fakeapi",
	Run: func(ctx context.Context, cfg APIConfig, ready func(APIAccess)) error {
		if collectLess(); cfg.Crowded {
			shareCores()
		}
		observer, err := observe.Start(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		return apiserver.Run(ctx, cfg.Config, func(server *fakeapi.Server) error {
			client := server.RESTConfig()
			observer.Ready()
			ready(APIAccess{strings.TrimPrefix(client.Host, "https://"), client.ServerName, client.BearerToken, client.CAData})
			return nil
		})
	},
}
