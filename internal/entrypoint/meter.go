package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/podstorm/podstorm/internal/usage"
)

// meterName is the name under which this program is a meter.
const meterName = "podstorm-meter"

// startMeter leaves a child that serves the figures of this process, whatever it becomes. It ends with the container.
func startMeter(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("--meter: %w", err)
	}
	defer listener.Close()
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	defer socket.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return (&exec.Cmd{Path: self, Args: []string{meterName}, Stdin: socket, Stderr: os.Stderr}).Start()
}

func serveMeter() error {
	listener, err := net.FileListener(os.Stdin)
	if err != nil {
		return err
	}
	return (&http.Server{Handler: usage.Meter(os.Getppid()), ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
}
