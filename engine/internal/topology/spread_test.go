package topology

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

const web = "app=web"

func hard(key string, maxSkew int32) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{TopologyKey: key, MaxSkew: maxSkew, WhenUnsatisfiable: corev1.DoNotSchedule}
}

func soft(key string, maxSkew int32) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{TopologyKey: key, MaxSkew: maxSkew, WhenUnsatisfiable: corev1.ScheduleAnyway}
}

func spreads(selector string, constraints ...corev1.TopologySpreadConstraint) edit {
	return func(pod *corev1.Pod) {
		for _, c := range constraints {
			c.LabelSelector = selectorOf(selector)
			pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, c)
		}
	}
}

func ownedBy(apiVersion, kind, name string) edit {
	return func(pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, Controller: new(true)}}
	}
}

func service(name, selector string) *corev1.Service {
	return &corev1.Service{ObjectMeta: named(name), Spec: corev1.ServiceSpec{Selector: fixture.Pairs(selector)}}
}

func replicaSet(name, selector string) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: named(name), Spec: appsv1.ReplicaSetSpec{Selector: selectorOf(selector)}}
}

func TestSpreadFilter(t *testing.T) {
	byZone := spreads(web, hard(zone, 1))
	threeDomains, anyNode, untainted, sameRevision := hard(zone, 1), hard(zone, 1), hard(zone, 1), hard(zone, 1)
	threeDomains.MinDomains = new(int32(3))
	anyNode.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	untainted.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	sameRevision.MatchLabelKeys = []string{"rev", "absent"}
	zoneA := func(pod *corev1.Pod) { pod.Spec.NodeSelector = fixture.Pairs(zone + "=a") }
	tolerant := func(pod *corev1.Pod) { pod.Spec.Tolerations = []corev1.Toleration{{Key: "pool", Value: "b"}} }
	oneInA, oneInEach := given(on("a1", web)), given(on("a1", web), on("b1", web))

	checkRules(t, spreading, []rule{
		{name: "the fuller zone", given: oneInA, pod: podWith(web, byZone), want: "skew skew fits key"},
		{name: "a wider skew", given: oneInA, pod: podWith(web, spreads(web, hard(zone, 2))), want: "fits fits fits key"},
		{name: "a risen minimum", given: oneInEach, pod: podWith(web, byZone), want: "fits fits fits key"},
		{name: "a pod outside its own selector", given: oneInA, pod: podWith("app=db", byZone), want: "fits fits fits key"},
		{name: "pods that do not count", given: given(on("a1", web, terminating), on("a1", web, in("other")), on("gone", web)),
			pod: podWith(web, byZone), want: "fits fits fits key"},
		{name: "an empty selector", given: oneInA, pod: podWith(web, spreads("", hard(zone, 1))), want: "fits fits fits key"},
		{name: "too few domains", given: oneInEach, pod: podWith(web, spreads(web, threeDomains)), want: "skew skew skew key"},
		{name: "node affinity honoured", given: oneInA, pod: podWith(web, byZone, zoneA), want: "fits fits fits key"},
		{name: "node affinity ignored", given: oneInA, pod: podWith(web, spreads(web, anyNode), zoneA), want: "skew skew fits key"},
		{name: "taints honoured", given: oneInA, pod: podWith(web, spreads(web, untainted)), want: "fits fits fits key"},
		{name: "taints tolerated", given: oneInA, pod: podWith(web, spreads(web, untainted), tolerant), want: "skew skew fits key"},
		{name: "matchLabelKeys", given: given(on("a1", web+" rev=1"), on("b1", web+" rev=2")),
			pod: podWith(web+" rev=2", spreads(web, sameRevision)), want: "fits fits skew key"},
		{name: "a node needs every key to be a domain", given: given(on("a1", web), on("a2", web), on("b1", web)),
			pod: podWith(web, spreads(web, hard(host, 1), hard(zone, 2))), want: "fits fits fits key"},
		{name: "configured defaults", given: given(on("a1", web), service("web", web)), pod: podWith(web), want: "skew skew fits key",
			spread: configv1.PodTopologySpreadArgs{DefaultingType: configv1.ListDefaulting, DefaultConstraints: []corev1.TopologySpreadConstraint{hard(zone, 1)}}},
	})
}

func TestSpreadScore(t *testing.T) {
	with := func(more ...metav1.Object) []metav1.Object {
		return append(more, on("a1", web), on("a1", web), on("b1", web))
	}
	// With ln 6 for four hosts and ln 5 for zones a, b and none, the raw scores are 13, 9, 9 and 2.
	const byDefault, unscored = "15 46 46 100", "fits fits fits fits"
	checkRules(t, spreading, []rule{
		{name: "zones", given: with(), pod: podWith(web, spreads(web, soft(zone, 1))), want: "33 33 100 0"},
		{name: "a wider skew flattens", given: with(), pod: podWith(web, spreads(web, soft(zone, 3))), want: "60 60 100 0"},
		{name: "hosts", given: with(), pod: podWith(web, spreads(web, soft(host, 1))), want: "0 100 50 100"},
		{name: "no pods yet", pod: podWith(web, spreads(web, soft(zone, 1))), want: "100 100 100 0"},
		{name: "a Service", given: with(service("web", web)), pod: podWith(web), want: byDefault},
		{name: "another's Service", given: with(service("db", "app=db")), pod: podWith(web), want: unscored},
		{name: "a ReplicaSet", given: with(replicaSet("web", web)), pod: podWith(web, ownedBy("apps/v1", "ReplicaSet", "web")), want: byDefault},
		{name: "a missing owner", given: with(), pod: podWith(web, ownedBy("apps/v1", "ReplicaSet", "web")), want: unscored},
		{name: "a Service and an owner", given: with(service("web", web), replicaSet("web", "rev=2")),
			pod: podWith(web+" rev=2", ownedBy("apps/v1", "ReplicaSet", "web")), want: "33 33 33 100"},
		{name: "own constraints replace the defaults", given: with(service("web", web)), pod: podWith(web, spreads(web, hard(host, 9))), want: unscored},
		{name: "defaults turned off", given: with(service("web", web)), pod: podWith(web), want: unscored,
			spread: configv1.PodTopologySpreadArgs{DefaultingType: configv1.ListDefaulting}},
	})
}
