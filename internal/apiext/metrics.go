package apiext

// What a coordinator reads at MetricsPath to count a cell's work and to find its bottleneck.
// Clients are all but the coordinator, and their watches and leases are left out.
const (
	ClientRequestsMetric = "fakeapi_client_requests_total"
	// ClientThrottledMetric counts those that got a 429.
	ClientThrottledMetric = "fakeapi_client_requests_throttled_total"
	// BindRequestMetric, BatchMetric, IntakeMetric, IntakeSizeMetric and TransactionMetric are summaries.
	BindRequestMetric = "fakeapi_bind_request_duration_seconds"
	BatchMetric       = "fakeapi_batch_items"
	IntakeMetric      = "fakeapi_intake_duration_seconds"
	IntakeSizeMetric  = "fakeapi_intake_objects"
	TransactionMetric = "fakeapi_etcd_transaction_duration_seconds"
	// SquaresSuffix names the sum of the squares beside each of those that is a duration.
	SquaresSuffix = "_squared_total"
	// CommitMetric is a histogram.
	CommitMetric = "fakeapi_commit_duration_seconds"
	// WrittenMetric and WrittenBytesMetric leave out leases, whose writes go by the clock.
	WrittenMetric      = "fakeapi_written_objects_total"
	WrittenBytesMetric = "fakeapi_written_bytes_total"
)
