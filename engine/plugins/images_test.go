package plugins_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

var imageMiB = map[string]int64{"big:latest": 1600, "mid:1": 400, "tiny:1": 20, "host:5000/app:latest": 8000}

func holding(name string, images ...string) *corev1.Node {
	node := fixture.Node(name, "", "")
	for _, image := range images {
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{"alias-" + image, image}, SizeBytes: imageMiB[image] << 20})
	}
	return node
}

// running puts all images but the first in init containers.
func running(images ...string) *corev1.Pod {
	pod := fixture.Pod("p", "")
	pod.Spec.Containers[0].Image = images[0]
	for _, image := range images[1:] {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, corev1.Container{Image: image})
	}
	return pod
}

func TestImageScores(t *testing.T) {
	a := newAlone(t, plugins.ImageLocality, plugins.Args{})
	a.SetNode(holding("a", "big:latest", "mid:1", "tiny:1"))
	a.SetNode(holding("b", "mid:1", "host:5000/app:latest"))
	for _, c := range []struct {
		images []string
		want   []int64
	}{
		{[]string{"big"}, []int64{79, 0}},
		{[]string{"mid:1"}, []int64{38, 38}},
		{[]string{"mid"}, []int64{0, 0}},
		{[]string{"tiny:1"}, []int64{0, 0}},
		{[]string{"host:5000/app"}, []int64{0, 100}},
		{[]string{"big", "mid:1"}, []int64{59, 19}},
	} {
		if got := a.scores(running(c.images...)); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v; want %v", c.images, got, c.want)
		}
	}
}

func TestImageHoldersMatchARecount(t *testing.T) {
	names := []string{"n0", "n1", "n2", "n3"}
	image := rapid.SampledFrom([]string{"big:latest", "mid:1", "tiny:1"})
	fixture.Check(t, func(t *rapid.T) {
		a := newAlone(t, plugins.ImageLocality, plugins.Args{})
		t.Repeat(map[string]func(*rapid.T){
			"set node": func(t *rapid.T) {
				a.SetNode(holding(fixture.OneOf(t, "node", names...), rapid.SliceOfN(image, 0, 3).Draw(t, "images")...))
			},
			"delete node": func(t *rapid.T) { a.DeleteNode(fixture.OneOf(t, "node", names...)) },
			"": func(t *rapid.T) {
				recount := newAlone(t, plugins.ImageLocality, plugins.Args{})
				for _, node := range a.Order() {
					recount.SetNode(a.Node(node))
				}
				pod := running(rapid.SliceOfN(image, 1, 2).Draw(t, "wanted")...)
				if got, want := a.scores(pod), recount.scores(pod); !slices.Equal(got, want) {
					t.Fatalf("got %v; want %v", got, want)
				}
			},
		})
	})
}
