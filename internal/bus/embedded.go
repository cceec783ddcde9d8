// Package bus runs an embedded NATS server, or connects to one that is running.
package bus

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Server is NATS with JetStream in this process.
type Server struct {
	nats  *server.Server
	token string
}

// Start keeps streams in dir, and admits clients that bring the token in URL, on loopback.
func Start(dir string) (*Server, error) {
	const startTimeout = 30 * time.Second
	// NATS would tell this failure only to its log, and never become ready.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	token := rand.Text()
	nats, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: token,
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
	return s, nil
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
