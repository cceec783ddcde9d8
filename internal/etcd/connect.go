package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/secret"
)

const (
	connectTimeout = 3 * time.Second
	// electionTimeout is what a cluster that has answered gets to find a leader.
	electionTimeout = 15 * time.Second
	retryPause      = 50 * time.Millisecond
	// window is fixed at the most that gRPC would grow it to, since it otherwise probes with a ping for each request.
	window = 16 << 20
)

// Connect returns a client of a cluster that has answered it and admits it.
// The client repeats a request that a member fails, so writes must be safe to repeat.
func (a Access) Connect(ctx context.Context) (*clientv3.Client, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	config, err := a.config()
	if err != nil {
		return nil, err
	}
	var client *clientv3.Client
	if err = a.reach(ctx, config); err == nil {
		client, err = a.logIn(ctx, config)
	}
	switch {
	case err == nil:
		return client, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errSilent):
		return nil, fmt.Errorf("etcd at %s did not answer within %v: check the address, that it is running, and whether it wants TLS (--etcd-ca)", a, a.patience())
	case errors.Is(err, rpctypes.ErrAuthFailed), errors.Is(err, rpctypes.ErrUserEmpty):
		return nil, fmt.Errorf("etcd at %s: %w: check --etcd-user, and --etcd-password-file or PODSTORM_ETCD_PASSWORD", a, err)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("etcd at %s has no leader: check that most of its members are running", a)
	}
	return nil, fmt.Errorf("etcd at %s: %w", a, err)
}

func (a Access) patience() time.Duration { return max(a.Wait, connectTimeout) }

func (a Access) config() (clientv3.Config, error) {
	tlsConfig, err := a.Credentials.Config("etcd")
	// gRPC's own backoff begins at a second and grows to two minutes.
	reconnect := backoff.Config{BaseDelay: retryPause, Multiplier: 1.5, Jitter: 0.2, MaxDelay: 200 * time.Millisecond}
	return clientv3.Config{
		Endpoints: a.Endpoints, TLS: tlsConfig, Logger: zap.NewNop(),
		// These drop a member that has gone silent. gRPC pings no more often than this.
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 5 * time.Second,
		DialOptions: []grpc.DialOption{
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: connectTimeout}),
			grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		},
	}, err
}

var errSilent = errors.New("no member answered")

// reach waits for any member's answer. It goes past the client's own calls,
// which wait for a connection and never say why there is none.
func (a Access) reach(ctx context.Context, config clientv3.Config) error {
	client, err := clientv3.New(config)
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, a.patience())
	defer cancel()
	for members := etcdserverpb.NewClusterClient(client.ActiveConnection()); ; {
		_, err := members.MemberList(ctx, &etcdserverpb.MemberListRequest{})
		if code := status.Code(err); code != codes.Unavailable && code != codes.DeadlineExceeded && code != codes.Canceled {
			return nil
		}
		if cure := secret.TLSCure(err, "etcd"); cure != "" {
			return fmt.Errorf("%s: %s", status.Convert(err).Message(), cure)
		}
		if pause.For(ctx, retryPause) != nil {
			return errSilent
		}
	}
}

func (a Access) logIn(ctx context.Context, config clientv3.Config) (*clientv3.Client, error) {
	config.Username, config.Password = a.Credentials.User, string(a.Credentials.Password)
	config.DialTimeout = max(a.Wait, electionTimeout)
	config.DialOptions = append(config.DialOptions, grpc.WithChainUnaryInterceptor(repeater(len(a.Endpoints) > 1)))
	client, err := clientv3.New(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, config.DialTimeout)
	defer cancel()
	// A user, also one that a certificate names, may have rights to its own prefix only.
	if _, err := client.Get(ctx, "/podstorm/"); err != nil && !errors.Is(err, rpctypes.ErrPermissionDenied) {
		_ = client.Close()
		return nil, err
	}
	return client, nil
}

// repeater sends a request again until a member answers it or its context ends.
// A request that went to a dying leader gets no answer, so in a cluster each
// attempt has a limit, which doubles for the sake of requests that are only slow.
func repeater(cluster bool) grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, send grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		for limit := 2 * time.Second; ; {
			attempt, cancel := ctx, func() {}
			if cluster {
				attempt, cancel = context.WithTimeout(ctx, limit)
			}
			err := send(attempt, method, request, reply, conn, opts...)
			cancel()
			if code := status.Code(err); code == codes.DeadlineExceeded {
				limit = min(2*limit, time.Minute)
			} else if code != codes.Unavailable {
				return err
			}
			if pause.For(ctx, retryPause) != nil {
				return status.FromContextError(ctx.Err()).Err()
			}
		}
	}
}
