package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// demo offers two gangs to a cluster whose nodes take one pod each.
type demo struct {
	api corev1client.CoreV1Interface
	out io.Writer
}

func (d demo) play(ctx context.Context) error {
	for _, step := range []func() error{
		func() error { return d.addNodes(ctx, "old", 4) },
		func() error { return d.addGang(ctx, "large", 5) },
		func() error { return d.await(ctx, "large", isTried) },
		func() error { return d.addGang(ctx, "small", 3) },
		func() error { return d.await(ctx, "small", isBound) },
		func() error { return d.await(ctx, "large", isTried) },
		func() error { return d.addNodes(ctx, "new", 4) },
		func() error { return d.await(ctx, "large", isBound) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d demo) addNodes(ctx context.Context, pool string, count int) error {
	for i := range count {
		if _, err := d.api.Nodes().Create(ctx, newNode(fmt.Sprint(pool, "-", i)), metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(d.out, "%d nodes join, with room for one pod each\n", count)
	return err
}

func (d demo) addGang(ctx context.Context, name string, size int) error {
	for i := range size {
		if _, err := d.api.Pods(metav1.NamespaceDefault).Create(ctx, newMember(name, i, size), metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// await says how many of a gang are bound, once all of it is done.
func (d demo) await(ctx context.Context, name string, done func(corev1.Pod) bool) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		list, err := d.api.Pods(metav1.NamespaceDefault).List(ctx, metav1.ListOptions{LabelSelector: nameLabel + "=" + name})
		if err != nil || count(list.Items, done) < len(list.Items) {
			return false, err
		}
		_, err = fmt.Fprintf(d.out, "gang %s: %d of %d pods bound\n", name, count(list.Items, isBound), len(list.Items))
		return true, err
	})
}

func count(pods []corev1.Pod, test func(corev1.Pod) bool) (n int) {
	for _, pod := range pods {
		if test(pod) {
			n++
		}
	}
	return n
}

func isBound(pod corev1.Pod) bool { return pod.Spec.NodeName != "" }

func isTried(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
}

func newNode(name string) *corev1.Node {
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Capacity: room, Allocatable: room}}
}

func newMember(gangName string, index, size int) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceDefault,
			Name:      fmt.Sprint(gangName, "-", index),
			Labels:    map[string]string{nameLabel: gangName, sizeLabel: strconv.Itoa(size)},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "trainer", Image: "trainer"}}},
	}
}
