package draw

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	gpu       corev1.ResourceName = "example.com/gpu"
	fpga      corev1.ResourceName = "vendor.example/fpga"
	hugePages corev1.ResourceName = "hugepages-2Mi"
	mebibyte                      = 1 << 20
)

var (
	zones     = []string{"zone-a", "zone-b", "zone-c", "zone-d"}
	pools     = []string{"general", "compute", "spot"}
	taintKeys = []string{"dedicated", "spot", "maintenance"}
	effects   = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule}

	nodeImages = []corev1.ContainerImage{
		{Names: []string{"web:latest", "web@sha256:0123"}, SizeBytes: 310 * mebibyte},
		{Names: []string{"db:16"}, SizeBytes: 905*mebibyte + 7},
		{Names: []string{"registry.example:5000/model:latest"}, SizeBytes: 4100 * mebibyte},
		{Names: []string{"tiny:1"}, SizeBytes: 30 * mebibyte},
	}
	podImages = []string{"web", "web:latest", "web@sha256:0123", "db:16", "db", "registry.example:5000/model", "tiny:1", "absent:1"}
)

func millis(n int) resource.Quantity {
	return *resource.NewMilliQuantity(int64(n), resource.DecimalSI)
}
func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
func mebibytes(n int) resource.Quantity {
	return *resource.NewQuantity(int64(n)*mebibyte, resource.BinarySI)
}

func (d *drawer) addNodes(n int) {
	zonesUsed, tainted := zones[:d.between(2, len(zones))], pick(d, 5, 20, 40)
	for i := range n {
		name := fmt.Sprintf("node-%03d", i)
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: d.nodeLabels(name, pick(d, zonesUsed...))}}
		node.Spec.Unschedulable = d.chance(5)
		if d.chance(tainted) {
			node.Spec.Taints = d.taints(pick(d, effects[:2]...))
		}
		if d.chance(25) {
			node.Spec.Taints = append(node.Spec.Taints, d.taints(corev1.TaintEffectPreferNoSchedule)...)
		}
		node.Status.Capacity = d.capacity()
		for _, image := range some(d, 0, 3, nodeImages...) {
			// Nodes of another architecture report another size.
			image.SizeBytes += pick[int64](d, 0, 0, 0, 40*mebibyte)
			node.Status.Images = append(node.Status.Images, image)
		}
		d.nodes = append(d.nodes, node)
		d.add(node)
	}
}

func (d *drawer) nodeLabels(name, zone string) map[string]string {
	labels := map[string]string{"pool": pick(d, pools...), "generation": strconv.Itoa(d.between(1, 6))}
	if d.chance(96) {
		labels[corev1.LabelHostname] = name
	}
	if d.chance(90) {
		labels[corev1.LabelTopologyZone], labels[corev1.LabelTopologyRegion] = zone, pick(d, "north", "north", "north", "south")
	}
	if d.chance(8) {
		labels[corev1.LabelFailureDomainBetaZone] = pick(d, zones...)
	}
	if d.chance(75) {
		labels["rack"] = pick(d, "r1", "r2", "r3", "r4", "r5", "")
	}
	if d.chance(50) {
		labels["disk"] = pick(d, "ssd", "hdd")
	}
	return labels
}

func (d *drawer) taints(effect corev1.TaintEffect) (taints []corev1.Taint) {
	for _, key := range some(d, 1, 2, taintKeys...) {
		taints = append(taints, corev1.Taint{Key: key, Value: pick(d, "yes", "no", ""), Effect: effect})
	}
	return taints
}

func (d *drawer) capacity() corev1.ResourceList {
	cores := pick(d, 2, 4, 8, 16)
	if d.crowded {
		cores = pick(d, 2, 3, 4)
	}
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:    millis(cores*1000 - pick(d, 0, 0, 70, 140)),
		corev1.ResourceMemory: mebibytes(cores*pick(d, 1024, 2048, 4096) - pick(d, 0, 333)),
		corev1.ResourcePods:   count(pick(d, 3, 5, 30, 110, 110, 110, 110, 110)),
	}
	if d.chance(85) {
		capacity[corev1.ResourceEphemeralStorage] = mebibytes(pick(d, 4096, 20480))
	}
	if d.chance(45) {
		capacity[gpu] = count(pick(d, 0, 1, 2, 4, 8))
	}
	if d.chance(25) {
		capacity[fpga] = count(d.between(1, 3))
	}
	if d.chance(40) {
		capacity[hugePages] = mebibytes(pick(d, 128, 512))
	}
	return capacity
}

func (d *drawer) toleration() corev1.Toleration {
	t := corev1.Toleration{Key: pick(d, taintKeys...)}
	if d.chance(50) {
		t.Effect = pick(d, effects...)
	}
	switch d.IntN(8) {
	case 0:
		t.Key, t.Operator = "", corev1.TolerationOpExists
	case 1:
		t.Key, t.Operator = corev1.TaintNodeUnschedulable, corev1.TolerationOpExists
	case 2, 3, 4:
		t.Operator = corev1.TolerationOpExists
	default:
		t.Operator, t.Value = pick(d, "", corev1.TolerationOpEqual), pick(d, "yes", "no", "")
	}
	return t
}

func (d *drawer) nodeAffinity() *corev1.NodeAffinity {
	affinity := &corev1.NodeAffinity{}
	if d.chance(50) {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: several(d, 1, 2, d.nodeTerm)}
	}
	affinity.PreferredDuringSchedulingIgnoredDuringExecution = several(d, 0, 3, func() corev1.PreferredSchedulingTerm {
		return corev1.PreferredSchedulingTerm{Weight: int32(d.between(1, 100)), Preference: d.nodeTerm()}
	})
	return affinity
}

func (d *drawer) nodeTerm() (term corev1.NodeSelectorTerm) {
	if d.chance(15) {
		term.MatchFields = several(d, 1, 2, func() corev1.NodeSelectorRequirement {
			return requirement(metav1.ObjectNameField, pick[corev1.NodeSelectorOperator](d, "In", "In", "In", "NotIn"), pick(d, d.nodeName(), d.nodeName(), d.nodeName(), "gone"))
		})
	}
	if d.chance(90) {
		term.MatchExpressions = several(d, 1, 2, d.nodeRequirement)
	}
	return term
}

func (d *drawer) nodeRequirement() corev1.NodeSelectorRequirement {
	membership := pick[corev1.NodeSelectorOperator](d, "In", "NotIn")
	return pick(d,
		requirement(corev1.LabelTopologyZone, membership, some(d, 1, 3, zones...)...),
		requirement("pool", membership, some(d, 1, 2, pools...)...),
		requirement("disk", membership, "ssd"),
		requirement(pick(d, "disk", "rack"), pick[corev1.NodeSelectorOperator](d, "Exists", "DoesNotExist")),
		requirement(pick(d, "generation", "generation", "generation", "pool"), pick[corev1.NodeSelectorOperator](d, "Gt", "Lt"), strconv.Itoa(d.between(2, 5))),
	)
}

func requirement(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}
}

func selectNodes(requirements ...corev1.NodeSelectorRequirement) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements}}}
}
