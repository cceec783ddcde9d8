package schedworker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/explain"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// question reads the small inputs first, so that a slip in one does not wait for a large cluster.
func (f *explainFlags) question(ctx context.Context, stdin io.Reader) (q explain.Question, err error) {
	if q.Copies, err = f.check(); err == nil && f.config != "" {
		q.Config, err = schedconfig.LoadHonoured(f.config)
	}
	if err == nil {
		q.Manifests, err = readManifests(f.files, f.namespace, stdin)
	}
	if err != nil {
		return q, cli.WithCode(cli.BadInput, err)
	}
	if len(f.clusters) > 0 && !f.live {
		q.Cluster, err = readDumps(ctx, f.clusters, stdin)
		return q, cli.WithCode(cli.BadInput, err)
	}
	access, err := kubeconfig.Load(f.kubeconfig, "")
	if err != nil {
		return q, cli.WithCode(cli.BadInput, err)
	}
	q.Cluster, err = explain.Fetch(ctx, access.REST)
	return q, err
}

func readManifests(paths []string, namespace string, stdin io.Reader) (*explain.Manifests, error) {
	manifests := explain.Manifests{Namespace: namespace}
	err := textfile.Each(paths, stdin, yamldoc.MaxBytes, func(name string, source io.Reader) error {
		text, err := textfile.ReadFrom(name, source, yamldoc.MaxBytes)
		if err == nil {
			manifests.Add(name, text)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &manifests, manifests.Err()
}

func readDumps(ctx context.Context, paths []string, stdin io.Reader) (*explain.Snapshot, error) {
	var snapshot explain.Snapshot
	err := textfile.Each(paths, stdin, dump.MaxBytes, func(name string, source io.Reader) error {
		return dump.Read(ctx, name, source, snapshot.Add)
	})
	if errors.Is(err, dump.ErrProfile) {
		if len(paths) > 1 || paths[0] == textfile.StandardInput {
			return nil, fmt.Errorf("%w: give its path as the only --cluster", err)
		}
		return readProfile(paths[0])
	}
	if err == nil && !snapshot.HasNodes() {
		err = fmt.Errorf("%s: no nodes: add the output of kubectl get nodes -o json", strings.Join(paths, ", "))
	}
	return &snapshot, err
}

func readProfile(path string) (*explain.Snapshot, error) {
	if filepath.Ext(path) == "" && filepath.Base(path) == path { // A built-in's name would win.
		path = "./" + path
	}
	p, err := profile.Load(path, profile.Overrides{})
	if err != nil {
		return nil, err
	}
	snapshot, err := explain.FromProfile(p)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return snapshot, nil
}
