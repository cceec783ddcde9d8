package servicetest

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"

	"github.com/podstorm/podstorm/internal/secret"
)

// Etcd is a cluster.
type Etcd struct {
	Endpoints []string

	tb      testing.TB
	configs []*embed.Config
	members []*embed.Etcd
	closers []func()
}

// EtcdOptions describes a cluster. With TLS, it demands a client certificate.
type EtcdOptions struct {
	Members    int
	TLS        secret.TLS
	QuotaBytes int64
}

// StartEtcd returns a cluster whose members may still be electing a leader.
func StartEtcd(tb testing.TB, opts EtcdOptions) *Etcd {
	n := opts.Members
	e := &Etcd{tb: tb, members: make([]*embed.Etcd, n), closers: make([]func(), n)}
	addresses, peers := freeAddresses(tb, 2*n), make([]string, n)
	for i := range n {
		cfg := embed.NewConfig()
		cfg.Name, cfg.Dir = fmt.Sprint("member", i), tb.TempDir()
		client, peer := url.URL{Scheme: "http", Host: addresses[i]}, url.URL{Scheme: "http", Host: addresses[n+i]}
		if opts.TLS.CA != "" {
			client.Scheme = "https"
			cfg.ClientTLSInfo = transport.TLSInfo{
				TrustedCAFile: File(tb, opts.TLS.CA), CertFile: File(tb, opts.TLS.Cert), KeyFile: File(tb, opts.TLS.Key), ClientCertAuth: true,
			}
		}
		cfg.ListenClientUrls, cfg.AdvertiseClientUrls = []url.URL{client}, []url.URL{client}
		cfg.ListenPeerUrls, cfg.AdvertisePeerUrls = []url.URL{peer}, []url.URL{peer}
		cfg.TickMs, cfg.ElectionMs, cfg.BcryptCost, cfg.QuotaBackendBytes = 30, 300, 4, opts.QuotaBytes
		cfg.EnableGRPCGateway, cfg.ZapLoggerBuilder = false, embed.NewZapLoggerBuilder(zap.NewNop())
		peers[i] = cfg.Name + "=" + peer.String()
		e.configs, e.Endpoints = append(e.configs, cfg), append(e.Endpoints, client.String())
	}
	for i, cfg := range e.configs {
		cfg.InitialCluster = strings.Join(peers, ",")
		e.Start(i)
	}
	return e
}

// Start runs a member on the data that it had.
func (e *Etcd) Start(i int) {
	member, err := embed.StartEtcd(e.configs[i])
	check(e.tb, err)
	e.members[i], e.closers[i] = member, sync.OnceFunc(func() {
		// Close alone would hand leadership over, which a crash does not.
		member.Server.HardStop()
		member.Close()
	})
	e.tb.Cleanup(e.closers[i])
}

// Kill stops a member without a word to the others.
func (e *Etcd) Kill(i int) {
	e.closers[i]()
	e.members[i] = nil
}

// Leader waits for one.
func (e *Etcd) Leader() int {
	for ; ; time.Sleep(10 * time.Millisecond) {
		for i, member := range e.members {
			if member != nil && member.Server.Leader() == member.Server.MemberID() {
				return i
			}
		}
	}
}
