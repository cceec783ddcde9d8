package apiext

// A server that creates events in batches lists EventBatchResource in the discovery document at GroupPath.
//
// The body posted to EventBatchPath is an EventList of events.k8s.io/v1 with at
// most MaxBatch items, in any format that the server reads. Protobuf, in
// Kubernetes' envelope as client-go sends it, is the cheapest. Each item names
// its namespace, and is created or refused alone, as a posted Event would be.
// The answer is a BatchResult in JSON.
const (
	EventBatchResource = "eventbatches"
	EventBatchPath     = GroupPath + "/" + EventBatchResource
)
