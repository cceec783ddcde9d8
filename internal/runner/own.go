package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/audit"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/storm"
)

// Services are the ways to a running etcd and NATS. What is left empty, each cell starts for itself.
type Services struct {
	Etcd etcd.Access
	NATS bus.Access
}

// ownCluster is a fakeapi that the cell starts, with its etcd and NATS.
type ownCluster struct {
	*topology
	given    Services
	scenario *scenario.Scenario
	api      apiserver.Config
	// services are those given, and those that the cell has started.
	services Services
	// apiAgent runs fakeapi. Without one it is a child, at endpoint.
	apiAgent *agent.Remote
	endpoint roles.Endpoint
	// access is the way to fakeapi from other hosts.
	access roles.APIAccess
	// crowded says that the scheduler runs on this machine.
	crowded   bool
	trimAfter time.Duration

	prefix  keyspace.Prefix
	etcd    *clientv3.Client
	nats    jetstream.JetStream
	stream  *storm.Stream
	history *journal.Archive
	// watchedTo is the version at which the ledger's watch ended.
	watchedTo uint64
	// trouble is the last error that fakeapi said it would try again after.
	trouble atomic.Pointer[string]
}

func (o *ownCluster) Start(ctx context.Context) (err error) {
	// Runs that share an etcd or NATS keep apart by this name.
	name := "podstorm-" + strings.ToLower(rand.Text()[:12])
	o.prefix = keyspace.NewPrefix("/podstorm/cells/" + name)

	o.services = o.given
	var both errgroup.Group
	both.Go(func() error { return o.reachEtcd(ctx) })
	both.Go(func() error { return o.reachNATS(ctx, name) })
	if err := both.Wait(); err != nil {
		return err
	}
	if o.history, err = journal.NewArchive(o.reader(), filepath.Join(o.dir, "journal")); err != nil {
		return err
	}
	o.api.KeepJournal = true
	o.api.EtcdPrefix, o.api.Stream = string(o.prefix), name
	o.api.UseEtcd(o.services.Etcd)
	if err := o.startAPI(ctx); err != nil {
		return err
	}
	if err := o.stream.OnNotice(o.hear); err != nil {
		return err
	}
	if err := generator.Populate(ctx, o.stream, o.scenario); err != nil {
		return fmt.Errorf("create the cluster's objects: %w", causeOr(ctx, err))
	}
	return nil
}

func (o *ownCluster) startAPI(ctx context.Context) error {
	if o.apiAgent != nil {
		return o.join(ctx, roles.API.Name, remoteMember(o.topology, o.apiAgent, o.api, func(access roles.APIAccess) error {
			o.access = access
			return access.WriteKubeconfig(o.kubeconfig())
		}))
	}
	cfg := &roles.APIConfig{Config: o.api, Metrics: o.metrics.of(roles.API.Name, 0), Crowded: o.crowded}
	cfg.DataDir, cfg.Listen, cfg.Bus = filepath.Dir(o.kubeconfig()), o.endpoint.Listen, o.services.NATS
	return o.join(ctx, roles.API.Name, localMember(o.topology, roles.API, cfg, func(access roles.APIAccess) error {
		o.access = o.endpoint.Settle(access)
		cfg.Listen = o.endpoint.Listen
		return access.WriteKubeconfig(o.kubeconfig())
	}))
}

// startService returns the address of a new service, which stays the same when that is restarted.
func (o *ownCluster) startService(ctx context.Context, role process.Role[roles.ServiceConfig, string]) (string, error) {
	var address atomic.Pointer[string]
	server := localMember(o.topology, role, &roles.ServiceConfig{Dir: o.dir, Metrics: o.metrics.of(role.Name, 0), Crowded: o.crowded}, func(answer string) error {
		address.Store(&answer)
		return nil
	})
	if err := o.join(ctx, role.Name, server); err != nil {
		return "", err
	}
	return *address.Load(), nil
}

func (o *ownCluster) reachEtcd(ctx context.Context) (err error) {
	if len(o.given.Etcd.Endpoints) == 0 {
		endpoint, err := o.startService(ctx, roles.Etcd)
		if err != nil {
			return err
		}
		o.services.Etcd = etcd.Access{Endpoints: []string{endpoint}}
	}
	o.etcd, err = o.services.Etcd.Connect(ctx)
	return err
}

func (o *ownCluster) reachNATS(ctx context.Context, stream string) (err error) {
	if o.given.NATS.URL == "" {
		url, err := o.startService(ctx, roles.NATS)
		if err != nil {
			return err
		}
		o.services.NATS = bus.Access{URL: url}
	}
	if o.nats, err = o.services.NATS.Connect(ctx); err != nil {
		return err
	}
	// An interrupt in mid-request would leave a stream that nobody knows of.
	o.stream, err = storm.Open(context.WithoutCancel(ctx), o.nats, stream)
	return err
}

func (o *ownCluster) hear(notice storm.Notice) {
	if notice.Final {
		o.lost(errors.New("fakeapi refused an object: " + notice.Message))
		return
	}
	o.trouble.Store(new("fakeapi's last error: " + notice.Message))
}

func (o *ownCluster) Trouble() *string { return o.trouble.Load() }

func (*ownCluster) Confine(*configv1.KubeSchedulerConfiguration) {}

func (*ownCluster) Annotate(*result.Cell) {}

func (o *ownCluster) Follow(ctx context.Context, ledger *measure.Ledger) (generator.Carrier, func(context.Context) error, error) {
	access, err := kubeconfig.Load(o.kubeconfig(), "")
	if err != nil {
		return nil, nil, err
	}
	watch, err := measure.WatchPods(ctx, access.REST)
	return generator.Bus{Stream: o.stream, Storm: o.scenario.Storm, Ledger: ledger}, func(ctx context.Context) error {
		var trimming sync.WaitGroup
		defer trimming.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		trimming.Go(func() { o.trimJournal(ctx) })
		err := watch.Run(ctx, ledger.Observe)
		o.watchedTo, _ = strconv.ParseUint(watch.Version(), 10, 64) // fakeapi's are numbers.
		return err
	}, err
}

func (o *ownCluster) reader() journal.Reader { return journal.Reader{KV: o.etcd, Prefix: o.prefix} }

// Evidence is what etcd holds, without asking fakeapi.
func (o *ownCluster) Evidence(ctx context.Context) (audit.Evidence, error) {
	o.stop(roles.API.Name)
	// This gives up on a lost or frozen etcd sooner than a read would.
	if _, err := etcd.Status(ctx, o.etcd); err != nil {
		return audit.Evidence{}, err
	}
	reader := o.reader()
	fencing, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	head, err := reader.Fence(fencing)
	return audit.Evidence{History: o.history.History(ctx), Stored: reader.Stored(ctx), Head: head, Unwatched: head - min(head, o.watchedTo)}, err
}

// Close removes the cell, also from services that were given.
func (o *ownCluster) Close() error {
	o.stop(roles.API.Name)
	// This leaves time for an election.
	ctx, cancel := context.WithTimeout(context.Background(), 25*time.Second)
	defer cancel()
	var problems []error
	if o.stream != nil && o.given.NATS.URL != "" {
		problems = append(problems, o.stream.Remove(ctx))
	}
	if o.history != nil {
		problems = append(problems, o.history.Close())
	}
	if o.nats != nil {
		o.nats.Conn().Close()
	}
	if o.etcd != nil {
		if len(o.given.Etcd.Endpoints) > 0 {
			if _, err := o.etcd.Delete(ctx, string(o.prefix), clientv3.WithPrefix()); err != nil {
				problems = append(problems, fmt.Errorf("remove %s from etcd: %w", o.prefix, err))
			}
		}
		_ = o.etcd.Close()
	}
	o.stop(roles.NATS.Name, roles.Etcd.Name)
	return errors.Join(problems...)
}
