package apiext

// A RemovalBatch is posted to RemovalBatchPath.
const (
	RemovalBatchResource = "removalbatches"
	RemovalBatchPath     = GroupPath + "/" + RemovalBatchResource
)

// RemovalBatch names, in JSON, up to MaxBatch pods to delete with no grace period.
// One that is gone already is passed over, so a batch may be sent again.
type RemovalBatch struct {
	Items []PodName `json:"items"`
}

// PodName identifies a pod.
type PodName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}
