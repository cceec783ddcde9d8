package audit

// Unchecked is what a scheduler was configured not to enforce.
type Unchecked struct {
	// Filters names the built-in plugins that are off, as a KubeSchedulerConfiguration does.
	Filters []string
	// Resources and ResourceGroups are those that NodeResourcesFit ignores.
	Resources, ResourceGroups []string
}
