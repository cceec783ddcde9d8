package fakeapi_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/servicetest"
)

// onOwnEtcd is a server on an etcd that the test may break.
type onOwnEtcd struct {
	cluster
	opts    fakeapi.Options
	members *servicetest.Etcd
	direct  *clientv3.Client
}

func startOnOwnEtcd(t *testing.T, options servicetest.EtcdOptions) onOwnEtcd {
	t.Parallel()
	members := servicetest.StartEtcd(t, options)
	credentials := fakeapi.EtcdCredentials{CA: string(options.TLS.CA), Cert: string(options.TLS.Cert), Key: string(options.TLS.Key)}
	opts := fakeapi.Options{Etcd: members.Endpoints, EtcdCredentials: credentials, EtcdWait: time.Minute, KeepJournal: true}
	c := start(t, opts, runtime.ContentTypeProtobuf)
	direct, err := etcd.Access{Endpoints: opts.Etcd, Credentials: etcd.Credentials{TLS: options.TLS}, Wait: time.Minute}.Connect(t.Context())
	check(t, err)
	t.Cleanup(func() { _ = direct.Close() })
	return onOwnEtcd{c, opts, members, direct}
}

// wantCreated reads the journal, which must have no gap and create so many pods. It calls during at each change.
func (o onOwnEtcd) wantCreated(t *testing.T, want int, during func(journal.Change)) {
	t.Helper()
	created, version := 0, uint64(journal.FirstVersion)
	for change, err := range (journal.Reader{KV: o.direct, Prefix: keyspace.Default}).History(t.Context()) {
		if check(t, err); change.Version != version {
			t.Fatalf("the journal has version %d where %d is due", change.Version, version)
		}
		if version++; change.Op == journal.Created && change.Key.Resource() == "pods" {
			created++
		}
		if during != nil {
			during(change)
		}
	}
	if created != want {
		t.Errorf("the journal creates %d pods, want %d", created, want)
	}
}

func (o onOwnEtcd) compact(t *testing.T) {
	newest, err := o.direct.Delete(t.Context(), "/ballast/", clientv3.WithPrefix())
	check(t, err)
	_, err = o.direct.Compact(t.Context(), newest.Header.Revision, clientv3.WithCompactPhysical())
	check(t, err)
}

// writeThrough has pods created without a pause while trouble runs, and returns their number.
func (o onOwnEtcd) writeThrough(t *testing.T, trouble func()) int {
	const writers, each = 4, 40
	var group errgroup.Group
	begun := make(chan struct{}, writers*each)
	for writer := range writers {
		group.Go(func() error {
			for i := range each {
				begun <- struct{}{}
				if _, err := o.pods.Create(t.Context(), newPod(fmt.Sprint("pod-", writer, "-", i)), metav1.CreateOptions{}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for range 2 * writers {
		<-begun
	}
	trouble()
	check(t, group.Wait())
	return writers * each
}

func TestWritesOutlastEtcdsLeader(t *testing.T) {
	o := startOnOwnEtcd(t, servicetest.EtcdOptions{Members: 3, TLS: servicetest.NewTLS(t)})
	o.wantCreated(t, o.writeThrough(t, func() { o.members.Kill(o.members.Leader()) }), nil)
}

func TestWritesOutlastARestartOfEtcd(t *testing.T) {
	o := startOnOwnEtcd(t, servicetest.EtcdOptions{Members: 1})
	o.wantCreated(t, o.writeThrough(t, func() {
		o.members.Kill(0)
		o.members.Start(0)
	}), nil)
}

func TestAUserWithoutRightsIsToldThePrefix(t *testing.T) {
	o := startOnOwnEtcd(t, servicetest.EtcdOptions{Members: 1})
	for _, user := range []string{"root", "guest"} {
		_, err := o.direct.UserAdd(t.Context(), user, "password")
		check(t, err)
	}
	_, err := o.direct.UserGrantRole(t.Context(), "root", "root")
	check(t, err)
	_, err = o.direct.AuthEnable(t.Context())
	check(t, err)
	for user, want := range map[fakeapi.EtcdCredentials]string{
		{}:                                    "check --etcd-user",
		{User: "guest", Password: "password"}: "may read and write " + string(keyspace.Default),
	} {
		o.opts.EtcdCredentials = user
		if _, err := fakeapi.Start(t.Context(), o.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("as %q: got %v, want %q", user.User, err, want)
		}
	}
}

func TestPrintedOptionsShowNoSecret(t *testing.T) {
	opts := fakeapi.Options{EtcdCredentials: fakeapi.EtcdCredentials{Key: "hunter2", User: "guest", Password: "hunter2"}}
	if text := fmt.Sprintf("%v %+[1]v %#[1]v", opts); strings.Contains(text, "hunter2") || strings.Count(text, "guest") != 3 {
		t.Errorf("got %s, want the user alone", text)
	}
}

func TestAFullEtcdFailsWritesUntilSpaceIsFreed(t *testing.T) {
	o := startOnOwnEtcd(t, servicetest.EtcdOptions{Members: 1, QuotaBytes: 24 << 20})
	ctx, filler := t.Context(), strings.Repeat("x", 100<<10)
	// etcd learns its size ten times a second, so the pods overshoot the quota. The ballast must free more than that.
	var err error
	for i := range 100 {
		_, err = o.direct.Put(ctx, fmt.Sprint("/ballast/", i), filler)
		check(t, err)
	}
	acknowledged := 0
	for ; ; acknowledged++ {
		pod := newPod(fmt.Sprint("pod-", acknowledged))
		pod.Annotations = map[string]string{"filler": filler[:10<<10]}
		if _, err = o.pods.Create(ctx, pod, metav1.CreateOptions{}); err != nil {
			break
		}
	}
	if wantReason(t, err, metav1.StatusReasonInternalError); !strings.Contains(err.Error(), "database space exceeded") {
		t.Errorf("got %v, want the quota named", err)
	}
	o.wantCreated(t, acknowledged, nil)

	o.compact(t)
	_, err = o.direct.Defragment(ctx, o.opts.Etcd[0])
	check(t, err)
	_, err = o.direct.AlarmDisarm(ctx, &clientv3.AlarmMember{})
	check(t, err)
	o.create(t, newPod(fmt.Sprint("pod-", acknowledged)))
	o.wantCreated(t, acknowledged+1, nil)
}

func TestTheJournalIsReadWholeThroughACompaction(t *testing.T) {
	o := startOnOwnEtcd(t, servicetest.EtcdOptions{Members: 1})
	const moreThanAPage = 260
	for i := range moreThanAPage {
		o.create(t, newPod(fmt.Sprint("pod-", i)))
	}
	o.wantCreated(t, moreThanAPage, func(change journal.Change) {
		if change.Version == journal.FirstVersion {
			_, err := o.direct.Put(t.Context(), "/ballast/", "")
			check(t, err)
			o.compact(t)
		}
	})
}

func TestAnInformerRecoversFromAnExpiredWatch(t *testing.T) {
	t.Parallel()
	opts := onSharedEtcd(t)
	opts.DataDir = t.TempDir()
	first := start(t, opts, runtime.ContentTypeProtobuf)
	informer := informers.NewSharedInformerFactory(first.client, 0).Core().V1().Pods().Informer()
	go informer.RunWithContext(t.Context())
	cache.WaitForCacheSync(t.Context().Done(), informer.HasSynced)
	// After a watch that brought nothing, the informer would list without trying another.
	seen := first.create(t, newPod("before")).ResourceVersion
	cache.WaitForCacheSync(t.Context().Done(), func() bool { return informer.LastSyncResourceVersion() == seen })
	check(t, first.Close())

	// No watch can bring a pod that was created elsewhere, between two restarts.
	between := start(t, opts, runtime.ContentTypeProtobuf)
	between.create(t, newPod("missed"))
	check(t, between.Close())
	opts.Listen = strings.TrimPrefix(first.URL(), "https://")
	event := <-start(t, opts, runtime.ContentTypeProtobuf).watch(t, metav1.ListOptions{ResourceVersion: seen}).ResultChan()
	wantReason(t, apierrors.FromObject(event.Object), metav1.StatusReasonExpired)
	cache.WaitForCacheSync(t.Context().Done(), func() bool { return len(informer.GetStore().ListKeys()) == 2 })
	if _, found, _ := informer.GetStore().GetByKey("default/missed"); !found {
		t.Errorf("the informer has %v, want the missed pod", informer.GetStore().ListKeys())
	}
}

func TestAnIdleServerStopsServingOnceFenced(t *testing.T) {
	t.Parallel()
	opts := onSharedEtcd(t)
	first := start(t, opts, runtime.ContentTypeProtobuf)
	watcher := first.watch(t, metav1.ListOptions{})
	start(t, opts, runtime.ContentTypeProtobuf).create(t, newPod("a"))
	if err := first.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "taken over") {
		t.Errorf("got %v, want the takeover named", err)
	}
	for event := range watcher.ResultChan() {
		t.Log("before the watch ended:", event.Type)
	}
	_, err := first.pods.List(t.Context(), metav1.ListOptions{})
	wantReason(t, err, metav1.StatusReasonServiceUnavailable)
	wantReason(t, first.core.RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error(), metav1.StatusReasonServiceUnavailable)
}
