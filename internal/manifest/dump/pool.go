package dump

import corev1 "k8s.io/api/core/v1"

// PoolLabels name a node's pool, the more specific first.
var PoolLabels = []string{
	"podstorm.io/pool",
	"karpenter.sh/nodepool",
	"karpenter.sh/provisioner-name",
	"kubernetes.azure.com/agentpool",
	"agentpool",
	"eks.amazonaws.com/nodegroup",
	"alpha.eksctl.io/nodegroup-name",
	"cloud.google.com/gke-nodepool",
	"doks.digitalocean.com/node-pool",
	"lke.linode.com/pool-id",
	"k8s.scaleway.com/pool-name",
	"alibabacloud.com/nodepool-id",
	"ibm-cloud.kubernetes.io/worker-pool-name",
	"kops.k8s.io/instancegroup",
	"worker.gardener.cloud/pool",
}

// PoolOf is empty for a node that no label gives a pool.
func PoolOf(node *corev1.Node) string {
	for _, key := range PoolLabels {
		if pool := node.Labels[key]; pool != "" {
			return pool
		}
	}
	return ""
}
