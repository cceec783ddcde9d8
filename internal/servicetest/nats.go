package servicetest

import (
	"fmt"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// StartNATS runs a server with JetStream and the options given, on a free port.
func StartNATS(tb testing.TB, opts *server.Options) *server.Server {
	opts.Host, opts.Port, opts.NoSigs = "127.0.0.1", server.RANDOM_PORT, true
	opts.JetStream, opts.StoreDir = true, tb.TempDir()
	s, err := server.NewServer(opts)
	check(tb, err)
	s.Start()
	tb.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		tb.Fatal("NATS did not start")
	}
	return s
}

// StartNATSCluster returns three members, once their leader knows them all.
func StartNATSCluster(tb testing.TB) (members []*server.Server) {
	routes := freeAddresses(tb, 3)
	for i, route := range routes {
		own := net.TCPAddrFromAddrPort(netip.MustParseAddrPort(route))
		members = append(members, StartNATS(tb, &server.Options{
			ServerName: fmt.Sprint("member", i),
			Cluster:    server.ClusterOpts{Name: "test", Host: own.IP.String(), Port: own.Port},
			Routes:     server.RoutesFromStr(fmt.Sprintf("nats://%s,nats://%s", routes[(i+1)%3], routes[(i+2)%3])),
		}))
	}
	for ; ; time.Sleep(10 * time.Millisecond) {
		for _, member := range members {
			if len(member.JetStreamClusterPeers()) == len(members) {
				return members
			}
		}
	}
}
