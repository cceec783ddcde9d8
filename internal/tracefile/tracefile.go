// Package tracefile is the format of the CSV file from which a profile replays its pods:
//
//	arrival,lifetime,workload,cpu,memory,nvidia.com/gpu
//	0,12.5,train,4000m,16384Mi,1
//	0.25,,web,250m,512Mi,
//
// Times are in seconds, and rows in the order of arrival. The other columns are requests.
package tracefile

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	// ForEver is the lifetime of a pod that does not end.
	ForEver time.Duration = -1
	// MaxRows is the most pods that a cell can offer.
	MaxRows = 5_000_000

	arrivalColumn, lifetimeColumn, workloadColumn = "arrival", "lifetime", "workload"
)

// Row is a pod.
type Row struct {
	// At counts from the first row's arrival.
	At, Lifetime time.Duration
	// Workload indexes the profile's.
	Workload int
	// Requests has an amount for each resource: bytes for those InBytes, and otherwise thousandths. 0 is none.
	Requests []int64
}

// inBytes says that a resource is a size, and not a count.
func inBytes(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

// IsExtended says that a resource comes in whole units, and that its request must be its limit too.
func IsExtended(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }

// Quantity is one of a row's requests as Kubernetes has it.
func Quantity(name corev1.ResourceName, amount int64) resource.Quantity {
	if inBytes(name) {
		return *resource.NewQuantity(amount, resource.BinarySI)
	}
	return *resource.NewMilliQuantity(amount, resource.DecimalSI)
}

// Implausible says why nobody means that amount of a resource, or is empty.
func Implausible(name corev1.ResourceName, amount int64) string {
	const mostCores, mostOfOthers = 4096, 1 << 50
	switch {
	case inBytes(name) && amount > 0 && amount < 1<<20:
		return "is less than 1Mi"
	case name == corev1.ResourceCPU && amount > 1000*mostCores:
		return "is more than " + strconv.Itoa(mostCores) + " cores"
	case amount > mostOfOthers:
		return "is too much"
	}
	return ""
}

// Rate is the mean of that many pods over span, to four digits since it names a cell. Without a span it is max.
func Rate(pods int, span time.Duration) sweep.Rate {
	if span <= 0 {
		return sweep.Max
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(pods-1)/span.Seconds(), 'e', 3, 64), 64)
	return sweep.Rate(rounded)
}
