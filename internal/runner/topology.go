package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/storm"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/usage"
)

// Services are the addresses of a running etcd and NATS. What is left empty, each cell starts for itself.
type Services struct {
	Etcd []string
	NATS string
}

// topology is the processes and connections of one cell.
type topology struct {
	group   *process.Group
	given   Services
	monitor *usage.Monitor
	// lost is called when a child ends unasked.
	lost func(error)

	dir    string
	prefix keyspace.Prefix
	etcd   *clientv3.Client
	nats   jetstream.JetStream
	stream *storm.Stream
	api    apiAccess

	mu       sync.Mutex
	children map[string]*process.Child
}

// startCluster brings up an empty cluster. Call close afterwards, even if it fails.
func (t *topology) startCluster(ctx context.Context) (err error) {
	if t.dir, err = os.MkdirTemp(t.group.Dir(), ""); err != nil {
		return err
	}
	// Runs that share an etcd or NATS keep apart by this name.
	name := "podstorm-" + strings.ToLower(rand.Text()[:12])
	t.prefix = keyspace.NewPrefix("/podstorm/cells/" + name)

	services := t.given
	var both errgroup.Group
	both.Go(func() error { return t.reachEtcd(ctx, &services.Etcd) })
	both.Go(func() error { return t.reachNATS(ctx, &services.NATS, name) })
	if err := both.Wait(); err != nil {
		return err
	}
	t.api, err = startChild(ctx, t, apiRole, apiserver.Config{
		Options: fakeapi.Options{DataDir: t.apiDir(), Etcd: services.Etcd, EtcdPrefix: string(t.prefix), KeepJournal: true},
		NATS:    services.NATS,
		Stream:  name,
	})
	return err
}

func (t *topology) reachEtcd(ctx context.Context, endpoints *[]string) (err error) {
	if len(*endpoints) == 0 {
		endpoint, err := startChild(ctx, t, etcdRole, t.dir)
		if err != nil {
			return err
		}
		*endpoints = []string{endpoint}
	}
	t.etcd, err = etcd.Connect(ctx, *endpoints)
	return err
}

func (t *topology) reachNATS(ctx context.Context, address *string, stream string) (err error) {
	if *address == "" {
		if *address, err = startChild(ctx, t, natsRole, t.dir); err != nil {
			return err
		}
	}
	if t.nats, err = bus.Connect(ctx, *address); err != nil {
		return err
	}
	// An interrupt in mid-request would leave a stream that nobody knows of.
	t.stream, err = storm.Open(context.WithoutCancel(ctx), t.nats, stream)
	return err
}

func startChild[Config, Ready any](ctx context.Context, t *topology, role process.Role[Config, Ready], cfg Config) (Ready, error) {
	child, ready, err := role.Start(ctx, t.group, cfg)
	if err != nil {
		return ready, err
	}
	t.adopt(child)
	return ready, nil
}

// adopt measures the child, and takes its end for a loss unless stop brought it about.
func (t *topology) adopt(child *process.Child) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.children[child.Name()] = child
	t.monitor.Watch(child.Name(), child.PID())
	go func() {
		<-child.Done()
		if t.child(child.Name()) != nil {
			t.lost(child.Err())
		}
	}()
}

// kubeconfig is where fakeapi writes one.
func (t *topology) kubeconfig() string { return filepath.Join(t.apiDir(), kubeconfigFile) }

func (t *topology) apiDir() string { return filepath.Join(t.dir, "fakeapi") }

// child is nil for a role that is not meant to be running.
func (t *topology) child(role string) *process.Child {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.children[role]
}

// stop kills roles. Their data is thrown away, so nothing is gained by asking nicely.
func (t *topology) stop(roles ...string) {
	for _, role := range roles {
		if child := t.child(role); child != nil {
			t.mu.Lock()
			delete(t.children, role)
			t.mu.Unlock()
			child.Kill()
		}
	}
}

// stopWriters leaves etcd alone with a cluster that no longer changes.
func (t *topology) stopWriters() {
	t.stop(workerRole.Name, sweep.KubeScheduler, commandRole, apiRole.Name)
}

// close removes the cell, also from services that were given.
func (t *topology) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	t.stopWriters()
	var problems []error
	if t.stream != nil && t.given.NATS != "" {
		problems = append(problems, t.stream.Remove(ctx))
	}
	if t.nats != nil {
		t.nats.Conn().Close()
	}
	if t.etcd != nil {
		if len(t.given.Etcd) > 0 {
			if _, err := t.etcd.Delete(ctx, string(t.prefix), clientv3.WithPrefix()); err != nil {
				problems = append(problems, fmt.Errorf("remove %s from etcd: %w", t.prefix, err))
			}
		}
		_ = t.etcd.Close()
	}
	t.stop(natsRole.Name, etcdRole.Name)
	return errors.Join(append(problems, os.RemoveAll(t.dir))...)
}
