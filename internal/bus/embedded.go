package bus

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Server is NATS with JetStream in this process.
type Server struct {
	nats  *server.Server
	token string
}

// Start keeps streams in dir, and admits clients that bring the token in URL, on loopback.
// Started again on the same dir, it has the same URL.
func Start(dir string) (*Server, error) {
	const startTimeout = 30 * time.Second
	// NATS would tell this failure only to its log, and never become ready.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	file := filepath.Join(dir, "address")
	port, token, err := lastAddress(file)
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	nats, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: port, Authorization: token,
		JetStream: true, StoreDir: dir, NoSigs: true,
	})
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	nats.Start()
	s := &Server{nats, token}
	if !nats.ReadyForConnections(startTimeout) {
		s.Close()
		return nil, fmt.Errorf("NATS in %s was not ready within %v", dir, startTimeout)
	}
	if port == server.RANDOM_PORT {
		if err := os.WriteFile(file, fmt.Appendln(nil, nats.Addr().(*net.TCPAddr).Port, token), 0o600); err != nil {
			s.Close()
			return nil, fmt.Errorf("start NATS: %w", err)
		}
	}
	return s, nil
}

// lastAddress returns what an earlier server left in file, or else a new token and any port.
func lastAddress(file string) (port int, token string, err error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return server.RANDOM_PORT, rand.Text(), nil
	}
	if err != nil {
		return 0, "", err
	}
	if _, err := fmt.Sscan(string(data), &port, &token); err != nil {
		return 0, "", fmt.Errorf("%s is damaged: delete it for a new address", file)
	}
	// NATS would tell of a port in use only in its log.
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return 0, "", fmt.Errorf("%w: free the port, or delete %s for a new address", err, file)
	}
	return port, token, listener.Close()
}

// URL holds the token: keep it out of logs and results.
func (s *Server) URL() string {
	return (&url.URL{Scheme: "nats", User: url.User(s.token), Host: s.nats.Addr().String()}).String()
}

// Close stops the server.
func (s *Server) Close() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}
