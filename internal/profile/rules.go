package profile

import (
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// The limits of a profile.
const (
	maxNodes       = 100_000
	maxPods        = 5_000_000
	maxPodsPerNode = 1_000_000
	maxCells       = 10_000
	maxAxisValues  = 101
	maxVariants    = 10_000
	maxEntries     = 50_000
	maxPlacements  = 200_000
	maxTotalWeight = 1_000_000
	maxSchedule    = 24 * time.Hour

	// MaxPlaced limits the pods placed beforehand in one cell.
	MaxPlaced = 1_000_000
)

// maxAmount leaves room for arithmetic in thousandths within 64 bits.
var maxAmount = resource.MustParse("1Pi")

// orDefault gives field its default if the document has no value at at.
func orDefault[T any](at yamldoc.Value, field *T, value T) {
	if !at.Exists() {
		*field = value
	}
}

// override applies a flag's value, if any, and returns whom to blame for field: the flag, or at.
func override[T any](l *loader, at yamldoc.Value, field *T, flag string, value *T) yamldoc.Value {
	if value == nil {
		return at
	}
	*field = *value
	return l.report.Flag(flag)
}

func within(at yamldoc.Value, n, least, most int) bool {
	if n < least || n > most {
		at.Problemf("%d is out of range: give %d to %d", n, least, most)
	}
	return least <= n && n <= most
}

func oneOf(at yamldoc.Value, what, word string, choices []string) {
	switch {
	case slices.Contains(choices, word):
	case len(choices) == 0: // The empty list is a problem of its own.
	case word == "":
		at.Problemf("is missing: %s", at.Suggest(word, choices))
	default:
		at.Problemf("there is no %s %q: %s", what, word, at.Suggest(word, choices))
	}
}

func sortedWords[K ~string, V any](table map[K]V) (words []string) {
	for word := range table {
		words = append(words, string(word))
	}
	slices.Sort(words)
	return words
}

// someEntries checks the length of a list that must not be empty, and says whether its entries are worth checking.
func someEntries(at yamldoc.Value, n int, example string) bool {
	if n == 0 {
		at.Problemf("needs at least one entry, such as %s", example)
	}
	return fewEntries(at, n)
}

func fewEntries(at yamldoc.Value, n int) bool { return atMostEntries(at, n, maxEntries) }

func atMostEntries(at yamldoc.Value, n, most int) bool {
	if n > most {
		at.Problemf("has %d entries: keep it to %d", n, most)
	}
	return n <= most
}

// objectName is short enough for a number to be added within the 63 characters of a label.
var objectName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,48}[a-z0-9])?$`)

func checkName(at yamldoc.Value, name string) {
	if !objectName.MatchString(name) {
		at.Problemf("%q cannot name pods or nodes: use 1 to 50 lower-case letters, digits and inner dashes", name)
	}
}

func checkUnique[T comparable](at yamldoc.Value, value T, seen map[T]bool, cure string) {
	if seen[value] {
		at.Problemf("%v appears twice: %s", value, cure)
	}
	seen[value] = true
}

// checkAmounts refuses what Kubernetes would accept, but nobody means.
func checkAmounts(list yamldoc.Value, amounts corev1.ResourceList) {
	for name, amount := range amounts {
		at := list.Key(string(name))
		inBytes := name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
		switch {
		case amount.Cmp(maxAmount) > 0:
			at.Problemf("%s is too much: give at most %s", at.Text(), &maxAmount)
		case inBytes && amount.Sign() > 0 && amount.Value() < 1<<20:
			at.Problemf("%s is less than 1Mi, as a bare number is bytes and m is thousandths: use Mi or Gi", at.Text())
		}
	}
}
