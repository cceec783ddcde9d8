// Package gotest stands for your own code, which knows only client-go. Its test runs it against a fakeapi.
package gotest

import (
	"context"
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// Evacuate evicts the pods of a node, and stops at the first that may not go.
func Evacuate(ctx context.Context, client kubernetes.Interface, node string) error {
	pods, err := client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
		if err := client.CoreV1().Pods(pod.Namespace).EvictV1(ctx, eviction); err != nil {
			return fmt.Errorf("evict %s: %w", pod.Name, err)
		}
	}
	return nil
}
