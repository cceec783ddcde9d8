package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

const actAsFakeapi = "TEST_ACT_AS_FAKEAPI"

func TestMain(m *testing.M) {
	if os.Getenv(actAsFakeapi) != "" {
		main()
	}
	os.Exit(m.Run())
}

// serve runs the command on dir until kill, which is SIGKILL.
func serve(t *testing.T, dir string) (pods corev1client.PodInterface, kill func()) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	cmd := exec.CommandContext(ctx, os.Args[0], "--data-dir", dir, "--kubeconfig-out", kubeconfig)
	cmd.Env = append(os.Environ(), actAsFakeapi+"=1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceFunc(func() { cancel(); _ = cmd.Wait() })
	t.Cleanup(kill)
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if config, err := clientcmd.BuildConfigFromFlags("", kubeconfig); err == nil {
			config.QPS = -1
			return corev1client.NewForConfigOrDie(config).Pods(metav1.NamespaceDefault), kill
		}
	}
	t.Fatal("fakeapi did not start")
	return nil, nil
}

// acknowledged is a write that fakeapi has answered: a create, or with a node, a binding.
type acknowledged struct{ pod, node string }

func writeUntilRefused(ctx context.Context, pods corev1client.PodInterface, prefix string, acks chan<- acknowledged) {
	for i := 0; ; i++ {
		meta := metav1.ObjectMeta{Name: fmt.Sprint(prefix, i)}
		pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}}}
		if _, err := pods.Create(ctx, pod, metav1.CreateOptions{}); err != nil {
			return
		}
		acks <- acknowledged{pod: meta.Name}
		if pods.Bind(ctx, &corev1.Binding{ObjectMeta: meta, Target: corev1.ObjectReference{Name: "node"}}, metav1.CreateOptions{}) != nil {
			return
		}
		acks <- acknowledged{meta.Name, "node"}
	}
}

func TestEveryAcknowledgedWriteSurvivesKill9(t *testing.T) {
	const kills, writers, writesPerLife = 3, 8, 400
	dir := t.TempDir()
	var promised []acknowledged
	for life := 0; ; life++ {
		pods, kill := serve(t, dir)
		list, err := pods.List(t.Context(), metav1.ListOptions{})
		if err != nil || len(promised) < life*writesPerLife {
			t.Fatalf("%v, after %d writes", err, len(promised))
		}
		stored := map[acknowledged]bool{}
		for _, pod := range list.Items {
			stored[acknowledged{pod: pod.Name}], stored[acknowledged{pod.Name, pod.Spec.NodeName}] = true, true
		}
		for _, write := range promised {
			if !stored[write] {
				t.Fatalf("%+v is gone after %d kills", write, life)
			}
		}
		if life == kills {
			return
		}

		acks := make(chan acknowledged, writers)
		var writing sync.WaitGroup
		for writer := range writers {
			writing.Go(func() { writeUntilRefused(t.Context(), pods, fmt.Sprintf("p%d-%d-", life, writer), acks) })
		}
		go func() { writing.Wait(); close(acks) }()
		enough := len(promised) + writesPerLife
		for write := range acks {
			if promised = append(promised, write); len(promised) == enough {
				kill()
			}
		}
	}
}
