// Command gang shows a plugin from outside Podstorm at work: a gang scheduler
// on Permit, in a worker, against a throwaway API server on loopback.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/worker"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "gang:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	server, err := fakeapi.Start(ctx, fakeapi.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	api, err := corev1client.NewForConfig(server.RESTConfig())
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error)
	go func() {
		err := worker.Run(ctx, worker.Options{REST: server.RESTConfig(), Plugins: []engine.PluginSpec{newGangs(2 * time.Second)}})
		cancel()
		ended <- err
	}()
	err = demo{api, out}.play(ctx)
	cancel()
	return errors.Join(err, <-ended)
}
