package etcd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
)

// QuotaBytes is the embedded server's. The default of 2 GiB is too small for a million pods.
const QuotaBytes = 8 << 30

// longestSocketPath is macOS's limit, which is the lower one.
const longestSocketPath = 103

// Server is a single etcd member in this process, with fsync on.
type Server struct {
	etcd *embed.Etcd
	lock *fileutil.LockedFile
	log  zap.AtomicLevel
}

// Start serves the data in dir. It listens on the unix socket at socketPath,
// or nowhere if that is empty.
func Start(ctx context.Context, dir, socketPath string) (*Server, error) {
	if len(socketPath) > longestSocketPath {
		return nil, fmt.Errorf("the path %s is too long for a unix socket: set TMPDIR to a shorter one", socketPath)
	}
	lock, err := lockDir(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{lock: lock, log: zap.NewAtomicLevelAt(zap.ErrorLevel)}
	if s.etcd, err = embed.StartEtcd(s.config(dir, socketPath)); err != nil {
		return nil, errors.Join(fmt.Errorf("start etcd in %s: %w", dir, err), lock.Close())
	}
	select {
	case <-s.etcd.Server.ReadyNotify():
		return s, nil
	case <-s.etcd.Server.StopNotify():
		err = fmt.Errorf("etcd in %s stopped while starting", dir)
	case <-ctx.Done():
		err = ctx.Err()
	}
	return nil, errors.Join(err, s.Close())
}

// lockDir fails at once on a folder in use, where etcd would wait for ever.
func lockDir(dir string) (*fileutil.LockedFile, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := fileutil.TryLockFile(filepath.Join(dir, "lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("%s is in use by another server: stop it, or choose another folder", dir)
	}
	return lock, err
}

func (s *Server) config(dir, socketPath string) *embed.Config {
	cfg := embed.NewConfig()
	cfg.Dir = filepath.Join(dir, "data")
	cfg.ListenPeerUrls, cfg.ListenClientUrls = nil, nil
	if socketPath != "" {
		cfg.ListenClientUrls = []url.URL{{Scheme: "unix", Path: socketPath}}
	}
	cfg.EnableGRPCGateway = false
	// A standing worker has grown its stack already.
	cfg.GRPCAdditionalServerOptions = []grpc.ServerOption{grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window), grpc.NumStreamWorkers(4)}
	// A lone member waits out one election before it serves.
	cfg.TickMs, cfg.ElectionMs = 10, 50
	// It has no followers to keep raft entries for, and each is a whole batch.
	cfg.SnapshotCatchUpEntries = 1
	cfg.QuotaBackendBytes = QuotaBytes
	cfg.AutoCompactionMode, cfg.AutoCompactionRetention = embed.CompactorModePeriodic, "1m"
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	cfg.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(zapcore.NewCore(encoder, zapcore.Lock(withoutStartupNoise{os.Stderr}), s.log)))
	return cfg
}

// withoutStartupNoise drops the error that a new member logs when it looks for
// its term before it has written one. It looks again a few seconds later.
type withoutStartupNoise struct{ zapcore.WriteSyncer }

func (w withoutStartupNoise) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("failed to update storage version")) && bytes.Contains(line, []byte("missing term information")) {
		return len(line), nil
	}
	return w.WriteSyncer.Write(line)
}

// Client calls the server directly, without a socket.
func (s *Server) Client() *clientv3.Client { return v3client.New(s.etcd.Server) }

// Stopped is closed when the server has ended, for whatever reason.
func (s *Server) Stopped() <-chan struct{} { return s.etcd.Server.StopNotify() }

// Close stops the server and frees its folder.
func (s *Server) Close() error {
	// etcd logs the closing of its own listeners as errors.
	s.log.SetLevel(zap.PanicLevel)
	s.etcd.Close()
	return s.lock.Close()
}
