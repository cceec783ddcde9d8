package scenario

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestEachVariantSelectsAndOwnsItsOwnPodsAlone(t *testing.T) {
	p := loadWhole(t, `
cluster: {pools: [{nodes: 3}]}
load: {pods: 12}
workloads: [{template: web, variants: 3}]
templates:
  web:
    kind: Deployment
    spec:
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: c, image: i}]
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: z, labelSelector: {matchLabels: {app: web}}}
                - {topologyKey: z, labelSelector: {matchLabels: {app: db}}}
`)
	s := build(t, p, p.Cells()[0])
	pods := stormPods(s.Storm)
	selected := func(selector *metav1.LabelSelector) (count int) {
		for _, pod := range pods {
			if labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(pod.Labels)) {
				count++
			}
		}
		return count
	}
	owners := map[string]*metav1.LabelSelector{}
	for _, object := range s.Objects {
		owners[object.GetName()] = object.(*appsv1.ReplicaSet).Spec.Selector
	}
	for _, pod := range pods {
		rules, owner := selectorsOf(&pod.Spec), owners[pod.OwnerReferences[0].Name]
		if selected(rules[0]) != 4 || len(rules[1].MatchLabels) != 1 || selected(owner) != 4 || owner.MatchLabels[variantLabel] != pod.Labels[variantLabel] {
			t.Fatalf("%s with %v has the rules %v and the owner %v", pod.Name, pod.Labels, rules, owner)
		}
	}
}
