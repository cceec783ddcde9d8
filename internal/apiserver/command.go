package apiserver

import (
	"errors"
	"fmt"
	"io/fs"
	"net"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/observe"
)

// Command returns the fakeapi command.
func Command() *cobra.Command {
	var cfg Config
	var store etcd.Access
	var metrics observe.Settings
	var kubeconfig, profile string
	cmd := &cobra.Command{
		Use:   "fakeapi",
		Short: "Serve a Kubernetes API for schedulers, on etcd",
		Example: `  fakeapi --data-dir cluster --kubeconfig-out kubeconfig
  fakeapi --profile aks-pools --kubeconfig-out kubeconfig
  fakeapi --kubeconfig-out kubeconfig --etcd 127.0.0.1:2379 --nats nats://127.0.0.1:4222`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(cfg.Listen); err != nil {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--listen: %w: give host:port, such as 127.0.0.1:6443", err))
			}
			observer, err := observe.Start(metrics)
			if err != nil {
				return err
			}
			defer observer.Close()
			cluster, err := planOf(profile)
			if err != nil {
				return err
			}
			cfg.KubeletSettings = cluster.kubelets
			cfg.UseEtcd(store)
			return Run(cmd.Context(), cfg, func(server *fakeapi.Server) error {
				if err := cluster.create(cmd.Context(), server); err != nil {
					return err
				}
				err := server.WriteKubeconfig(kubeconfig)
				if errors.Is(err, fs.ErrExist) {
					return cli.WithCode(cli.BadInput, err)
				}
				if err == nil {
					observer.Ready()
					fmt.Fprintf(cmd.ErrOrStderr(), "Serving on %s. Try: kubectl --kubeconfig %s get namespaces\n", server.URL(), kubeconfig)
				}
				return err
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.Listen, "listen", "127.0.0.1:0", "`address` to serve on; port 0 takes a free one")
	flags.StringVar(&cfg.DataDir, "data-dir", "", "`folder` that keeps the cluster and its credentials (default: a temporary one)")
	flags.StringVar(&kubeconfig, "kubeconfig-out", "fakeapi.kubeconfig", "`file` to write the address and credentials to")
	flags.StringVar(&profile, "profile", "", "built-in `name` or path of a profile whose cluster to create, without its storm")
	flags.BoolVar(&cfg.Kubelets, "kubelets", true, "run the pods that are bound to a node; with --kubelets=false they stay Pending")
	store.BindFlags(flags)
	flags.StringVar(&cfg.EtcdPrefix, "etcd-prefix", string(keyspace.Default), "`prefix` of the cluster's keys in etcd")
	cfg.Bus.BindFlags(flags)
	flags.StringVar(&cfg.Stream, "nats-stream", "podstorm", "`name` of the stream that carries the storms")
	metrics.BindFlags(flags)
	complete.Flag(cmd, "profile", complete.Profiles)
	return complete.Install(cmd)
}
