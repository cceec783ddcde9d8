package snapshot

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/manifest/dump"
)

// What Kubernetes or its scheduler gives a meaning stays. These are whole words, since
// anyone can add to a prefix, as in node-role.kubernetes.io/payments.
var (
	zoneKeys   = []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion}
	publicKeys = slices.Concat(zoneKeys, dump.PoolLabels, []string{
		"", corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelInstanceTypeStable, corev1.LabelMetadataName,
		"topology.ebs.csi.aws.com/zone", "topology.gke.io/zone", "topology.cinder.csi.openstack.org/zone",
		corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable, corev1.TaintNodeMemoryPressure,
		corev1.TaintNodeDiskPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeNetworkUnavailable, corev1.TaintNodeOutOfService,
		controlPlaneLabel, "CriticalAddonsOnly", appsv1.DefaultDeploymentUniqueLabelKey, "app", "app.kubernetes.io/name",
	})
	publicWords   = append([]string{"", "true", "false", "linux", "windows", "amd64", "arm64"}, apidefaults.SystemNamespaces...)
	publicDrivers = []string{
		"ebs.csi.aws.com", "pd.csi.storage.gke.io", "disk.csi.azure.com", "cinder.csi.openstack.org", "pxd.portworx.com", "kubernetes.io/no-provisioner",
		"kubernetes.io/aws-ebs", "kubernetes.io/gce-pd", "kubernetes.io/azure-disk", "kubernetes.io/cinder", "kubernetes.io/portworx-volume",
	}
	publicResources = []corev1.ResourceName{"nvidia.com/gpu", "amd.com/gpu"}
)

// aliases numbers words as it meets them. Unlike a hash, a number cannot be checked against a guess.
// The x in node-x3 keeps it from passing for a node-3 that the cluster may have.
type aliases struct {
	// words serves all kinds of name and value, since a node's name is also a label's value.
	words, keys, images map[string]string
	addresses           map[string]netip.Addr
	// issued counts the aliases of each stem.
	issued map[string]int
	// compared has the keys whose values some rule compares as numbers.
	compared map[string]bool
}

func newAliases() *aliases {
	return &aliases{
		words: map[string]string{}, keys: map[string]string{}, images: map[string]string{},
		addresses: map[string]netip.Addr{}, issued: map[string]int{}, compared: map[string]bool{},
	}
}

func (a *aliases) in(table map[string]string, stem, text string) string {
	if table[text] == "" {
		a.issued[stem]++
		table[text] = stem + "-x" + strconv.Itoa(a.issued[stem])
	}
	return table[text]
}

// word takes the stem for a word that it has not met before.
func (a *aliases) word(stem, text string) string {
	if slices.Contains(publicWords, text) {
		return text
	}
	return a.in(a.words, stem, text)
}

func (a *aliases) key(key string) string {
	if slices.Contains(publicKeys, key) {
		return key
	}
	return a.in(a.keys, "key", key)
}

func (a *aliases) value(key, value string) string {
	switch _, err := strconv.ParseInt(value, 10, 64); {
	case a.compared[key] && err == nil:
		return value
	case slices.Contains(zoneKeys, key): // A volume in several zones has them as a__b.
		zones := strings.Split(value, "__")
		for i, zone := range zones {
			zones[i] = a.word(key[strings.LastIndexByte(key, '/')+1:], zone)
		}
		return strings.Join(zones, "__")
	case slices.Contains(dump.PoolLabels, key):
		return a.word("pool", value)
	case key == corev1.LabelInstanceTypeStable:
		return a.word("type", value)
	case strings.HasSuffix(key, "/zone"):
		return a.word("zone", value)
	}
	return a.word("value", value)
}

// requirement renames a key, and in place its values.
func (a *aliases) requirement(key string, values []string) string {
	for i, value := range values {
		values[i] = a.value(key, value)
	}
	return a.key(key)
}

func (a *aliases) labels(labels map[string]string) map[string]string {
	if labels == nil {
		return nil
	}
	renamed := make(map[string]string, len(labels))
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		renamed[a.key(key)] = a.value(key, labels[key])
	}
	return renamed
}

// image gives nginx and nginx:latest one alias, as they are one image.
func (a *aliases) image(name string) string { return a.in(a.images, "image", tagged(name)) + ":latest" }

func (a *aliases) driver(name string) string {
	if slices.Contains(publicDrivers, name) {
		return name
	}
	return a.word("driver", name)
}

func (a *aliases) resources(list corev1.ResourceList) corev1.ResourceList {
	if list == nil {
		return nil
	}
	renamed := make(corev1.ResourceList, len(list))
	for _, name := range slices.Sorted(maps.Keys(list)) {
		alias := string(name)
		if strings.Contains(alias, "/") && !slices.Contains(publicResources, name) {
			alias = "example.com/" + a.word("resource", alias)
		}
		renamed[corev1.ResourceName(alias)] = list[name]
	}
	return renamed
}

// address leaves alone the one that stands for all of a node's.
func (a *aliases) address(ip string) string {
	if ip == "" || ip == "0.0.0.0" {
		return ip
	}
	if _, known := a.addresses[ip]; !known {
		n := len(a.addresses) + 1
		a.addresses[ip] = netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})
	}
	return a.addresses[ip].String()
}
