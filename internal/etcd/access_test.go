package etcd_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/secret"
	"github.com/podstorm/podstorm/internal/servicetest"
)

func errorOf[T any](_ T, err error) error { return err }

func TestASecuredClusterAdmitsItsUserAndOutlastsItsLeader(t *testing.T) {
	t.Parallel()
	ctx, good, other := t.Context(), servicetest.NewTLS(t), servicetest.NewTLS(t)
	cluster := servicetest.StartEtcd(t, servicetest.EtcdOptions{Members: 3, TLS: good})
	connect := func(c etcd.Credentials) (*clientv3.Client, error) {
		client, err := etcd.Access{Endpoints: cluster.Endpoints, Credentials: c, Wait: time.Minute}.Connect(ctx)
		if err == nil {
			t.Cleanup(func() { _ = client.Close() })
		}
		return client, err
	}
	root, err := connect(etcd.Credentials{TLS: good})
	check(t, err)
	check(t, errors.Join(
		errorOf(root.UserAdd(ctx, "root", "root")), errorOf(root.UserGrantRole(ctx, "root", "root")),
		errorOf(root.UserAdd(ctx, "me", "hush")), errorOf(root.RoleAdd(ctx, "mine")), errorOf(root.UserGrantRole(ctx, "me", "mine")),
		errorOf(root.RoleGrantPermission(ctx, "mine", "/mine/", "/mine0", clientv3.PermissionType(clientv3.PermReadWrite))),
		errorOf(root.AuthEnable(ctx))))

	for _, c := range []struct {
		etcd.Credentials
		cure string
	}{
		{etcd.Credentials{TLS: secret.TLS{CA: other.CA}}, "give the CA"},
		{etcd.Credentials{TLS: secret.TLS{CA: good.CA}}, "give a client certificate"},
		{etcd.Credentials{TLS: secret.TLS{CA: good.CA, Cert: other.Cert, Key: other.Key}}, "give a client certificate"},
		{etcd.Credentials{TLS: good, User: "me", Password: "hush-hush"}, "check --etcd-user"},
		{etcd.Credentials{TLS: good, User: "me"}, "go together"},
	} {
		if _, err := connect(c.Credentials); err == nil || !strings.Contains(err.Error(), c.cure) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q and no secret", err, c.cure)
		}
	}

	me := etcd.Credentials{TLS: good, User: "me", Password: "hush"}
	client, err := connect(me)
	check(t, err)
	const keys = 9
	for i := range keys {
		check(t, errorOf(client.Put(ctx, fmt.Sprint("/mine/", i), "")))
	}
	read := 0
	for _, err := range etcd.Scan(ctx, client, "/mine/", 1) {
		check(t, err)
		if read++; read == 2 {
			cluster.Kill(cluster.Leader())
		}
	}
	if read != keys {
		t.Errorf("read %d keys, want %d", read, keys)
	}
	client, err = connect(me)
	check(t, err)
	check(t, errorOf(client.Delete(ctx, "/mine/", clientv3.WithPrefix())))
	check(t, errorOf(etcd.Status(ctx, client)))
}

func TestTLSIsNeverDroppedSilently(t *testing.T) {
	access := etcd.Access{Endpoints: []string{"http://127.0.0.1:0"}, Credentials: etcd.Credentials{TLS: servicetest.NewTLS(t)}}
	if _, err := access.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "write https://") {
		t.Errorf("got %v, want the scheme named", err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
