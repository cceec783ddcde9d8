package fakeapi_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	enginecluster "github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/fakeapi"
)

func withImage(pod *corev1.Pod, image string) *corev1.Pod {
	pod.Spec.Containers[0].Image = image
	return pod
}

// localityOf is the score that the engine gives a node for a pod of this image.
func (k *kubeletCluster) localityOf(node, image string) int64 {
	nodes, err := k.core.Nodes().List(k.t.Context(), metav1.ListOptions{})
	check(k.t, err)
	c := enginecluster.New()
	framework, err := engine.NewFramework(c, engine.Profile{Plugins: plugins.Default()})
	check(k.t, err)
	for i := range nodes.Items {
		c.SetNode(&nodes.Items[i])
	}
	verdict, err := framework.Explain(c.NewPod(withImage(newPod("later"), image)))
	check(k.t, err)
	return verdict.Scores[node][plugins.ImageLocality]
}

func TestKubeletsShareAPullWhichThenFeedsImageLocality(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{ImageSize: 1000 << 20, PullRate: 20_000 << 20})
	k.add(t, kubeletNode("a", 110), kubeletNode("b", 110))
	images := []string{"app", "registry.example:5000/app", "app:v2", "app@sha256:0123"}
	for i, image := range images {
		before := k.localityOf("a", image)
		first, second := fmt.Sprint("first-", i), fmt.Sprint("second-", i)
		k.add(t, withImage(kubeletPod(first, "a"), image), withImage(kubeletPod(second, "a"), image))
		k.wantStory(first, "Pending ContainerCreating Running")
		k.await(second, "Running")
		// Half of the nodes hold it: (500 - 23) / (1000 - 23).
		if a, b := k.localityOf("a", image), k.localityOf("b", image); before != 0 || a != 48 || b != 0 {
			t.Errorf("%s: the score went from %d to %d, and is %d on the other node", image, before, a, b)
		}
	}
	k.add(t, withImage(kubeletPod("cached", "a"), "app:latest"))
	k.wantStory("cached", "Pending Running")
	node, err := k.core.Nodes().Get(t.Context(), "a", metav1.GetOptions{})
	if check(t, err); len(node.Status.Images) != 1+len(images) {
		t.Errorf("the node lists %v", node.Status.Images)
	}
}

func TestKubeletsTakeAnImagesSizeFromAnotherNode(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{ImageSize: 1 << 60})
	bare := kubeletNode("bare", 110)
	bare.Status.Images = nil
	k.add(t, kubeletNode("stocked", 110), bare, kubeletPod("small", "bare"), withImage(kubeletPod("vast", "bare"), "unknown"))
	k.wantStory("small", "Pending ContainerCreating Running")
	k.wantStage("vast", "ContainerCreating")
	node, err := k.core.Nodes().Get(t.Context(), "bare", metav1.GetOptions{})
	check(t, err)
	if got := node.Status.Images; len(got) != 1 || !slices.Equal(got[0].Names, []string{"pause:latest"}) || got[0].SizeBytes != 1<<20 {
		t.Errorf("the node lists %v", got)
	}
}
