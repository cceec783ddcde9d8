package topology

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// rule is a pod judged on four nodes: a1 and a2 in zone a, b1 in zone b and tainted, and c1 in no zone.
type rule struct {
	name     string
	spread   configv1.PodTopologySpreadArgs
	affinity configv1.InterPodAffinityArgs
	given    []metav1.Object
	pod      *corev1.Pod
	// want has a word for each node: why it is rejected, its score, or "fits" if there are no scores.
	want string
}

var reasonWords = map[*engine.Status]string{
	tooSkewed: "skew", missingKey: "key", noCompanion: "alone", hasRival: "rival", banned: "banned",
}

func fourNodes(given ...metav1.Object) (*world, *bareCluster) {
	w, c := newWorld(), newBareCluster()
	w.sink = c
	for name, labels := range map[string]string{"a1": zone + "=a", "a2": zone + "=a", "b1": zone + "=b", "c1": ""} {
		node := fixture.Node(name, "", labels+" "+host+"="+name)
		if name == "b1" {
			node.Spec.Taints = fixture.Taints("pool=b:NoSchedule")
		}
		w.set(node)
	}
	for i, object := range given {
		if pod, ok := object.(*corev1.Pod); ok {
			pod.UID = fixture.Pod(fmt.Sprint("placed-", i), "").UID
		}
		w.set(object)
	}
	return w, c
}

func checkRules(t *testing.T, s subject, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			w, c := fourNodes(r.given...)
			w.spread, w.affinity = r.spread, r.affinity
			f, err := engine.NewFramework(c.Cluster, only(s.plugin(w, c.Cluster)))
			if err != nil {
				t.Fatal(err)
			}
			o, err := judge(f, c.NewPod(r.pod))
			var words []string
			for _, node := range w.nodeNames() {
				switch score, scored := o.scores[node]; {
				case o.rejected[node] != nil:
					words = append(words, reasonWords[o.rejected[node]])
				case scored:
					words = append(words, fmt.Sprint(score))
				default:
					words = append(words, "fits")
				}
			}
			if got := strings.Join(words, " "); got != r.want || err != nil {
				t.Errorf("got %q (error %v); want %q", got, err, r.want)
			}
		})
	}
}

type edit func(*corev1.Pod)

func podWith(labels string, edits ...edit) *corev1.Pod {
	pod := fixture.Pod("incoming", "")
	pod.Labels = fixture.Pairs(labels)
	for _, apply := range edits {
		apply(pod)
	}
	return pod
}

func on(node, labels string, edits ...edit) *corev1.Pod {
	return fixture.On(node, podWith(labels, edits...))
}

func given(objects ...metav1.Object) []metav1.Object { return objects }

func in(namespace string) edit { return func(pod *corev1.Pod) { pod.Namespace = namespace } }

func terminating(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{} }

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func TestMalformedSelectorsAreNotIgnored(t *testing.T) {
	odd := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: "Like"}}}
	constraint := hard(zone, 1)
	constraint.LabelSelector = odd
	for _, test := range []struct {
		subject
		pod  *corev1.Pod
		want string
	}{
		{spreading, podWith("", func(pod *corev1.Pod) {
			pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{constraint}
		}), "topology spread constraint on " + zone + `: labelSelector: "Like"`},
		{attracting, podWith("", avoids(corev1.PodAffinityTerm{TopologyKey: zone, NamespaceSelector: odd})),
			`required pod anti-affinity: namespaceSelector: "Like"`},
	} {
		w, c := fourNodes()
		plugin, pod := test.plugin(w, c.Cluster).(engine.PreFilterPlugin), c.NewPod(test.pod)
		for attempt := range 2 {
			if _, status := plugin.PreFilter(pod); !strings.Contains(status.String(), test.want) {
				t.Errorf("%s, attempt %d: got %q; want %q in it", test.name, attempt, status, test.want)
			}
		}
	}
}
