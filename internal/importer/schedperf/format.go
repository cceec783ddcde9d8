package schedperf

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

type testCase struct {
	Name                   string          `json:"name"`
	WorkloadTemplate       []yamldoc.Value `json:"workloadTemplate"`
	Workloads              yamldoc.Value   `json:"workloads"`
	FeatureGates           map[string]bool `json:"featureGates"`
	SchedulerConfigPath    string          `json:"schedulerConfigPath"`
	DefaultPodTemplatePath string          `json:"defaultPodTemplatePath"`
	// The rest only chooses what upstream runs and reports.
	Labels                         []string      `json:"labels"`
	MetricsCollectorConfig         yamldoc.Value `json:"metricsCollectorConfig"`
	DefaultThresholdMetricSelector yamldoc.Value `json:"defaultThresholdMetricSelector"`
}

type workload struct {
	Name         string                   `json:"name"`
	Params       map[string]yamldoc.Value `json:"params"`
	FeatureGates map[string]bool          `json:"featureGates"`
	// Threshold is a number, or one for each kind of machine.
	Threshold               json.RawMessage `json:"threshold"`
	ThresholdMetricSelector yamldoc.Value   `json:"thresholdMetricSelector"`
	Labels                  []string        `json:"labels"`
}

// op is what all ops have.
type op struct {
	Opcode string `json:"opcode"`
}

type counted struct {
	Count      *int   `json:"count"`
	CountParam string `json:"countParam"`
}

type timed struct {
	Duration      metav1.Duration `json:"duration"`
	DurationParam string          `json:"durationParam"`
}

type templateParams map[string]yamldoc.Value

type createNodesOp struct {
	op
	counted
	NodeTemplatePath string         `json:"nodeTemplatePath"`
	TemplateParams   templateParams `json:"templateParams"`
	Labelled         *struct {
		LabelKey    string   `json:"labelKey"`
		LabelValues []string `json:"labelValues"`
	} `json:"labelNodePrepareStrategy"`
	Unique *struct {
		LabelKey string `json:"labelKey"`
	} `json:"uniqueNodeLabelStrategy"`
	Allocatable *allocatableStrategy `json:"nodeAllocatableStrategy"`
}

type allocatableStrategy struct {
	NodeAllocatable    corev1.ResourceList                      `json:"nodeAllocatable"`
	CSINodeAllocatable map[string]storagev1.VolumeNodeResources `json:"csiNodeAllocatable"`
	MigratedPlugins    []string                                 `json:"migratedPlugins"`
}

type createNamespacesOp struct {
	op
	counted
	Prefix                string `json:"prefix"`
	NamespaceTemplatePath string `json:"namespaceTemplatePath"`
}

type createPodsOp struct {
	op
	counted
	timed
	CountMultiplierParam string         `json:"countMultiplierParam"`
	Namespace            string         `json:"namespace"`
	PodTemplatePath      string         `json:"podTemplatePath"`
	TemplateParams       templateParams `json:"templateParams"`
	CollectMetrics       bool           `json:"collectMetrics"`
	SkipWaitToCompletion bool           `json:"skipWaitToCompletion"`
	SteadyState          bool           `json:"steadyState"`
	SteadyStateParam     string         `json:"steadyStateParam"`
	VolumeTemplatePath   string         `json:"persistentVolumeTemplatePath"`
	ClaimTemplatePath    string         `json:"persistentVolumeClaimTemplatePath"`
	// These are read to be refused with a reason.
	SignatureBatchSize      int    `json:"signatureBatchSize"`
	SignatureBatchSizeParam string `json:"signatureBatchSizeParam"`
}

type createPodSetsOp struct {
	op
	counted
	NamespacePrefix string       `json:"namespacePrefix"`
	CreatePodsOp    createPodsOp `json:"createPodsOp"`
}

type createAnyOp struct {
	op
	counted
	Namespace      string         `json:"namespace"`
	TemplatePath   string         `json:"templatePath"`
	TemplateParams templateParams `json:"templateParams"`
}

type deletePodsOp struct {
	op
	Namespace            string            `json:"namespace"`
	LabelSelector        map[string]string `json:"labelSelector"`
	DeletePodsPerSecond  int               `json:"deletePodsPerSecond"`
	SkipWaitToCompletion bool              `json:"skipWaitToCompletion"`
}

type churnOp struct {
	op
	Mode                 string   `json:"mode"`
	Number               int      `json:"number"`
	TemplatePaths        []string `json:"templatePaths"`
	Namespace            string   `json:"namespace"`
	IntervalMilliseconds int32    `json:"intervalMilliseconds"`
}

// selection picks pods. No namespaces stands for all.
type selection struct {
	Namespaces    []string          `json:"namespaces"`
	LabelSelector map[string]string `json:"labelSelector"`
}

type barrierOp struct {
	op
	selection
	StageRequirement string `json:"stageRequirement"`
}

type sleepOp struct {
	op
	timed
}

type startMetricsOp struct {
	op
	selection
	Name string `json:"name"`
}
