package volumes_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

const (
	fits       = ""
	noDisk     = "node(s) had no available disk"
	inUse      = "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
	tooMany    = "node(s) exceed max volume count"
	outOfReach = "node(s) didn't match PersistentVolume's node affinity"
	noVolume   = "node(s) didn't find available persistent volumes to bind"
	noStorage  = "node(s) did not have enough free storage"
	wrongZone  = "node(s) had no available volume zone"
	immediate  = "pod has unbound immediate PersistentVolumeClaims"
)

func gce(readOnly bool) corev1.VolumeSource {
	return corev1.VolumeSource{GCEPersistentDisk: &corev1.GCEPersistentDiskVolumeSource{PDName: "d", ReadOnly: readOnly}}
}

func ebs(id string) corev1.VolumeSource {
	return corev1.VolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: id, ReadOnly: true}}
}

func rbd(monitors ...string) corev1.VolumeSource {
	return corev1.VolumeSource{RBD: &corev1.RBDVolumeSource{CephMonitors: monitors, RBDImage: "d"}}
}

func exclusive(c *pvc) {
	c.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
}

func labelled(labels string) objects {
	return objects{boundClaim("c", "v"), with(volume("v", "1"), func(v *pv) { v.Labels = fixture.Pairs(labels) })}
}

func manually(volumes ...metav1.Object) objects {
	return append(objects{class(manual), claim("c", "2"), claim("d", "1")}, volumes...)
}

func allowing(inZone string) *storagev1.StorageClass {
	return with(class(driver), func(c *storagev1.StorageClass) {
		c.AllowedTopologies = []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: zone, Values: []string{inZone}}}}}
	})
}

func pinned(node string) *pvc {
	return with(claim("c", "1"), func(c *pvc) { c.Annotations = map[string]string{selectedNode: node} })
}

// limited has the claims c and d bound to v and w, and room on n for one of them.
func limited(more ...metav1.Object) objects {
	return append(objects{limit("n", driver, 1), boundClaim("c", "v"), volume("v", "1"), boundClaim("d", "w"), volume("w", "1")}, more...)
}

var (
	onC       = user("p", "c")
	iscsi     = corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{IQN: "iqn.2001-04.com.example:d", TargetPortal: "portal"}}
	ephemeral = pod("p", corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: claim("", "1").Spec}}})
)

// verdicts are for the node n in zone a. The node m is in zone b.
var verdicts = map[string]struct {
	pod   *corev1.Pod
	given objects
	want  string
}{
	"GCE disk, one writer":    {pod("p", gce(true)), objects{fixture.On("n", pod("q", gce(false)))}, noDisk},
	"GCE disk, two readers":   {pod("p", gce(true)), objects{fixture.On("n", pod("q", gce(true)))}, fits},
	"GCE disk, used far away": {pod("p", gce(false)), objects{fixture.On("m", pod("q", gce(false)))}, fits},
	"EBS disk, two readers":   {pod("p", ebs("vol-1")), objects{fixture.On("n", pod("q", ebs("vol-1")))}, noDisk},
	"iSCSI disk":              {pod("p", iscsi), objects{fixture.On("n", pod("q", iscsi))}, noDisk},
	"RBD, shared monitor":     {pod("p", rbd("x", "y")), objects{fixture.On("n", pod("q", rbd("y")))}, noDisk},
	"RBD, other monitors":     {pod("p", rbd("x")), objects{fixture.On("n", pod("q", rbd("y")))}, fits},
	"exclusive claim, used":   {onC, objects{with(boundClaim("c", "v"), exclusive), volume("v", "1"), fixture.On("m", user("q", "c"))}, inUse},
	"exclusive, user lost":    {onC, objects{with(boundClaim("c", "v"), exclusive), volume("v", "1"), fixture.On("gone", user("q", "c"))}, fits},

	"no claim":       {onC, nil, `persistentvolumeclaim "c" not found`},
	"claim deleted":  {onC, objects{with(claim("c", "1"), func(c *pvc) { c.DeletionTimestamp = &metav1.Time{} })}, `persistentvolumeclaim "c" is being deleted`},
	"claim lost":     {onC, objects{with(boundClaim("c", "v"), func(c *pvc) { c.Status.Phase = corev1.ClaimLost })}, `persistentvolumeclaim "c" bound to non-existent persistentvolume "v"`},
	"no class":       {onC, objects{claim("c", "1")}, immediate},
	"half bound":     {onC, objects{class(driver), with(claim("c", "1"), func(c *pvc) { c.Spec.VolumeName = "v" })}, immediate},
	"no volume":      {onC, objects{boundClaim("c", "v")}, `persistentvolume "v" not found`},
	"bound here":     {onC, objects{boundClaim("c", "v"), volume("v", "1", zone+" In a")}, fits},
	"bound far away": {onC, objects{boundClaim("c", "v"), volume("v", "1", zone+" In b")}, outOfReach},
	"fields ignored": {onC, objects{boundClaim("c", "v"), volume("v", "1", "metadata.name In m")}, fits},
	"two reasons":    {user("p", "c e"), manually(boundClaim("e", "v"), volume("v", "1", zone+" In b")), outOfReach + ", " + noVolume},

	"ephemeral, no claim":    {ephemeral, nil, `waiting for ephemeral volume controller to create the persistentvolumeclaim "p-a"`},
	"ephemeral, not its own": {ephemeral, objects{claim("p-a", "1")}, "PVC default/p-a was not created for pod default/p (pod is not owner)"},
	"ephemeral, no volume": {ephemeral, objects{with(boundClaim("p-a", "v"), func(c *pvc) {
		c.OwnerReferences = []metav1.OwnerReference{{UID: "p", Controller: new(true)}}
	})}, "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"},

	"free volume":          {onC, manually(volume("v", "2", zone+" NotIn b")), fits},
	"too small":            {onC, manually(volume("v", "1")), noVolume},
	"released":             {onC, manually(with(volume("v", "2"), func(v *pv) { v.Status.Phase = corev1.VolumeReleased })), noVolume},
	"block device":         {onC, manually(with(volume("v", "2"), func(v *pv) { v.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) })), noVolume},
	"other access":         {onC, manually(volume("v", "2"), with(claim("c", "2"), exclusive)), noVolume},
	"not selected":         {onC, manually(volume("v", "2"), with(claim("c", "2"), func(c *pvc) { c.Spec.Selector = &metav1.LabelSelector{MatchLabels: fixture.Pairs("a=1")} })), noVolume},
	"another's volume":     {onC, manually(setAside(volume("v", "2"), "d")), noVolume},
	"own volume far away":  {onC, manually(setAside(volume("v", "2", zone+" In b"), "c"), volume("w", "2")), noVolume},
	"two claims, a volume": {user("p", "c d"), manually(volume("v", "2")), noVolume},
	"two claims and two":   {user("p", "d c"), manually(volume("v", "2"), volume("w", "1")), fits},

	"topology allowed":  {onC, objects{allowing("a"), claim("c", "1")}, fits},
	"topology barred":   {onC, objects{allowing("b"), claim("c", "1")}, noVolume},
	"selected here":     {onC, objects{class(driver), pinned("n")}, fits},
	"selected far away": {onC, objects{class(driver), pinned("m"), volume("v", "1")}, noVolume},
	"capacity enough":   {onC, objects{class(driver), meteredDriver(), claim("c", "2"), capacity("2", "a")}, fits},
	"capacity far away": {onC, objects{class(driver), meteredDriver(), claim("c", "2"), capacity("1", "a"), capacity("9", "b")}, noStorage},
	"capacity in pieces": {onC, objects{class(driver), meteredDriver(), claim("c", "2"), with(capacity("9", "a"), func(c *storagev1.CSIStorageCapacity) {
		c.MaximumVolumeSize = capacity("1", "a").Capacity
	})}, noStorage},

	"other zone":     {onC, labelled(zone + "=b"), wrongZone},
	"several zones":  {onC, labelled(zone + "=b__a"), fits},
	"old zone label": {onC, labelled(corev1.LabelFailureDomainBetaZone + "=a"), fits},
	"no region":      {onC, labelled(corev1.LabelTopologyRegion + "=r"), wrongZone},
	"unzoned node":   {onC, append(labelled(zone+"=b"), fixture.Node("n", "", "")), fits},

	"last slot":              {onC, limited(), fits},
	"two for a slot":         {user("p", "c d"), limited(), tooMany},
	"slot used":              {onC, limited(fixture.On("n", user("q", "d"))), tooMany},
	"slot shared":            {onC, limited(fixture.On("n", user("q", "c d"))), fits},
	"slot still attached":    {onC, limited(attachment("w", "n")), tooMany},
	"own disk attached":      {onC, limited(attachment("v", "n")), tooMany},
	"slot for a future disk": {onC, limited(class(driver), claim("e", "1"), fixture.On("n", user("q", "e"))), tooMany},
	"in-tree disks":          {pod("p", ebs("vol-1"), ebs("vol-2")), objects{limit("n", "ebs.csi.aws.com", 1)}, tooMany},
	"in-tree disk, two ids":  {pod("p", ebs("vol-1"), ebs("aws://a/vol-1")), objects{limit("n", "ebs.csi.aws.com", 1)}, fits},
	"in-tree class":          {onC, objects{limit("n", "pd.csi.storage.gke.io", 0), class("kubernetes.io/gce-pd"), claim("c", "1")}, tooMany},
}

func put(c *cluster.Cluster, given ...metav1.Object) {
	for _, object := range given {
		switch object := object.(type) {
		case *corev1.Node:
			c.SetNode(object)
		case *corev1.Pod:
			c.Place(c.NewPod(object), object.Spec.NodeName)
		default:
			c.SetObject(object)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for name, test := range verdicts {
		t.Run(name, func(t *testing.T) {
			c := cluster.New()
			put(c, append(objects{node("n", "a"), node("m", "b")}, test.given...)...)
			framework, err := engine.NewFramework(c, engine.Profile{Plugins: allFour(nil)})
			if err != nil {
				t.Fatal(err)
			}
			n, _ := c.Lookup("n")
			got := framework.Check(c.NewPod(test.pod), n)
			if resolvable := test.want == noDisk || test.want == inUse || test.want == tooMany; got.String() != test.want || got.Resolvable() != resolvable {
				t.Errorf("got %q, resolvable: %t; want %q", got, got.Resolvable(), test.want)
			}
		})
	}
}

func TestAPodWithoutVolumesSkipsEveryFilterAndAllocatesNothing(t *testing.T) {
	c := cluster.New()
	put(c, limited(node("n", "a"), fixture.On("n", user("q", "c")))...)
	plain := c.NewPod(pod("p"))
	for _, spec := range allFour(nil) {
		plugin := spec.New(c)
		var status *engine.Status
		allocations := testing.AllocsPerRun(10, func() { _, status = plugin.(engine.PreFilterPlugin).PreFilter(plain) })
		if status != engine.Skip() || allocations > 0 {
			t.Errorf("%s answers %q with %v allocations", plugin.Name(), status, allocations)
		}
	}
}
