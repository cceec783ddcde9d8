package volumes_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestAMigratedVolumeNeedsItsDriversZoneLabel(t *testing.T) {
	byLabel, byAffinity := volume("v", "1"), volume("v", "1", zone+" In a")
	byLabel.Labels = fixture.Pairs(zone + "=a")
	for _, v := range []*pv{byLabel, byAffinity} {
		v.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{AWSElasticBlockStore: ebs("vol-1").AWSElasticBlockStore}
		for _, c := range []struct{ migrated, driverZone, want string }{
			{"kubernetes.io/gce-pd", "b", "bound"},
			{"kubernetes.io/gce-pd,kubernetes.io/aws-ebs", "b", outOfReach},
			{"kubernetes.io/aws-ebs", "a", "bound"},
		} {
			n, csiNode := node("n", "a"), limit("n", driver, 1)
			n.Labels["topology.ebs.csi.aws.com/zone"] = c.driverZone
			csiNode.Annotations = map[string]string{corev1.MigratedPluginsAnnotationKey: c.migrated}
			h := newHarness(t, n, csiNode, v, boundClaim("c", "v"), user("p", "c"))
			if h.run(); !strings.Contains(h.states["p"], c.want) {
				t.Errorf("%+v: got %q", c, h.states["p"])
			}
		}
	}
}

func TestANomineesDiskIsTaken(t *testing.T) {
	nominee := pod("nominee", gce(false))
	nominee.Status.NominatedNodeName = "n"
	h := newHarness(t, pod("p", gce(false)), nominee)
	if h.run(); !strings.Contains(h.states["p"], noDisk) {
		t.Errorf("got %q", h.states["p"])
	}
}
