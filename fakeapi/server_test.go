package fakeapi_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podstorm/podstorm/fakeapi"
)

func TestARestartKeepsObjectsAndCredentials(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cluster")
	kubeconfig := filepath.Join(dir, "kubeconfig")
	c := start(t, fakeapi.Options{DataDir: dir}, runtime.ContentTypeProtobuf)
	created := c.create(t, newPod("a"))
	check(t, c.WriteKubeconfig(kubeconfig))
	check(t, c.Close())

	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	check(t, err)
	config.Host = start(t, fakeapi.Options{DataDir: dir}, runtime.ContentTypeProtobuf).URL()
	list, err := corev1client.NewForConfigOrDie(config).Pods("").List(t.Context(), metav1.ListOptions{})
	check(t, err)
	if list.ResourceVersion != created.ResourceVersion || len(list.Items) != 1 || !equality.Semantic.DeepEqual(&list.Items[0], created) {
		t.Errorf("got %v, want only %v", list, created)
	}
	for _, name := range []string{".", "etcd", "credentials.json", "kubeconfig"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if check(t, err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v, want it private", name, info.Mode())
		}
	}
}

func TestAThrowawayClusterLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	c := start(t, fakeapi.Options{}, runtime.ContentTypeProtobuf)
	c.create(t, newPod("a"))
	check(t, c.Close())
	left, err := os.ReadDir(temporary)
	if check(t, err); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestAServerThatCannotStartFencesNobody(t *testing.T) {
	opts := onSharedEtcd(t)
	c := start(t, opts, runtime.ContentTypeProtobuf)
	samePort, damaged := opts, opts
	samePort.Listen, damaged.DataDir = strings.TrimPrefix(c.URL(), "https://"), t.TempDir()
	check(t, os.WriteFile(filepath.Join(damaged.DataDir, "credentials.json"), []byte("{}"), 0o600))

	for want, opts := range map[string]fakeapi.Options{"choose another address": samePort, "credentials.json is damaged": damaged} {
		if _, err := fakeapi.Start(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
	c.create(t, newPod("a"))
}

func TestOnlyItsOwnKubeconfigIsReplaced(t *testing.T) {
	c, path := newCluster(t), filepath.Join(t.TempDir(), "kubeconfig")
	check(t, c.WriteKubeconfig(path))
	check(t, c.WriteKubeconfig(path))
	for _, content := range []string{"clusters: [{name: production, cluster: {}}]", "some notes"} {
		check(t, os.WriteFile(path, []byte(content), 0o600))
		refusal := c.WriteKubeconfig(path)
		after, err := os.ReadFile(path)
		if check(t, err); !errors.Is(refusal, fs.ErrExist) || string(after) != content {
			t.Errorf("%q: got %v, and the file holds %d bytes", content, refusal, len(after))
		}
	}
}
