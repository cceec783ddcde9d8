package schedconfig_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// flat gives every node the score that it is configured with.
type flat struct{ Points int64 }

func (*flat) Name() string { return "Flat" }

func (p *flat) Configure(args []byte) error { return json.Unmarshal(args, p) }

func (p *flat) Score(_ *cluster.Pod, _ []cluster.NodeID, scores []int64) {
	for i := range scores {
		scores[i] = p.Points
	}
}

// scoresUnder gives the named plugin's score under each profile, for a pod that takes a quarter of a node.
func scoresUnder(t *testing.T, text, plugin string) string {
	t.Helper()
	config, err := schedconfig.Load(save(t, header+text))
	if err != nil {
		t.Fatal(err)
	}
	own := engine.PluginSpec{New: func(*cluster.Cluster) engine.Plugin { return &flat{Points: 1} }, Weight: 3}
	settings, err := schedconfig.Resolve(config, schedconfig.Host{Plugins: []engine.PluginSpec{own}})
	if err != nil {
		return err.Error()
	}
	room := func(cpus string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpus), corev1.ResourcePods: resource.MustParse("1")}
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: room("1")}}}}}
	var scores []int64
	for _, profile := range settings.Profiles {
		c := cluster.New()
		for _, name := range []string{"a", "b"} {
			c.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Allocatable: room("4")}})
		}
		framework, err := engine.NewFramework(c, profile)
		if err != nil {
			t.Fatal(err)
		}
		verdict, err := framework.Explain(c.NewPod(pod))
		if err != nil {
			t.Fatal(err)
		}
		scores = append(scores, verdict.Scores["a"][plugin])
	}
	return fmt.Sprint(scores)
}

func TestAConfigurationReachesThePlugins(t *testing.T) {
	const two = "profiles:\n- schedulerName: a\n- schedulerName: b\n  "
	for _, c := range []struct{ name, text, plugin, want string }{
		{"arguments", two + "pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]", "NodeResourcesFit", "[75 25]"},
		{"weight", two + "plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 2}]}}", "NodeResourcesFit", "[75 150]"},
		{"no score", two + "plugins: {score: {disabled: [{name: NodeResourcesFit}]}}", "NodeResourcesFit", "[75 0]"},
		{"own plugin joins the default set", two + "plugins: {}", "Flat", "[3 3]"},
		{"own plugin disabled", two + "plugins: {multiPoint: {disabled: [{name: Flat}]}}", "Flat", "[3 0]"},
		{"own plugin runs only where enabled", two + "plugins: {score: {enabled: [{name: Flat, weight: 5}]}}", "Flat", "[0 5]"},
		{"own arguments", two + "pluginConfig: [{name: Flat, args: {points: 7}}]", "Flat", "[3 21]"},
		{"own arguments refused", two + "pluginConfig: [{name: Flat, args: {points: x}}]", "Flat", "profiles[1].pluginConfig[0].args: json: cannot"},
		{"own plugin at the wrong point", two + "plugins: {filter: {enabled: [{name: Flat}]}}", "Flat", "profiles[1].plugins.filter.enabled[0].name: Flat has no filter"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := scoresUnder(t, c.text, c.plugin); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %s; want %s", got, c.want)
			}
		})
	}
}
