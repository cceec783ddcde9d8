package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	modelLabel = "podstorm.io/gpu-model"
	// image is on every node, so that no pull lengthens a pod's stay.
	image = "pause:3.10"
	// mostGroups limits the workloads, and the pools.
	mostGroups = 1000
)

// workloads has one for each set of GPU models that pods accept. Requests stay in the rows, however many kinds there are.
type workloads struct {
	names  []string
	models [][]string
	index  map[string]int
}

func (w *workloads) of(s *sheet, models []string) int {
	key := strings.Join(models, "|")
	if i, known := w.index[key]; known {
		return i
	}
	if len(w.names) == mostGroups {
		s.Refuse(s.columns[model].index, "the pods accept more than %d different sets of models: leave them out with %s %s=", mostGroups, s.flag, model.name)
		return 0
	}
	if w.index == nil {
		w.index = map[string]int{}
	}
	name := "pod"
	if len(models) > 0 {
		name = "on-" + key
	}
	w.index[key] = len(w.names)
	w.names, w.models = append(w.names, freeName(name, w.names)), append(w.models, models)
	return len(w.names) - 1
}

func (w *workloads) template(i int) *corev1.Pod {
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		Spec:     corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "task", Image: image}}},
	}
	if len(w.models[i]) > 0 {
		accepted := corev1.NodeSelectorRequirement{Key: modelLabel, Operator: corev1.NodeSelectorOpIn, Values: w.models[i]}
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{accepted}}},
		}}}
	}
	return pod
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// freeName makes text, which starts with a letter, the name of a pool or workload that is not taken.
func freeName(text string, taken []string) string {
	const longest = 40
	base := notInName.ReplaceAllString(strings.ToLower(text), "-")
	base = strings.TrimRight(base[:min(len(base), longest)], "-")
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// models are those that this row lists between bars, as label values and in order.
func (s *sheet) models() (models []string) {
	for text := range strings.SplitSeq(s.Text(s.columns[model].index), "|") {
		if value := s.labelValue(model, text); value != "" {
			models = append(models, value)
		}
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// labelValue spells text from a field's cell so that different names stay different.
func (s *sheet) labelValue(f *field, text string) string {
	var value strings.Builder
	for _, r := range strings.TrimSpace(norm.NFKC.String(text)) {
		switch {
		case r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r)):
			value.WriteRune(r)
		case unicode.IsSpace(r):
			value.WriteByte('-')
		case r == ',' || r == ';':
			s.Refuse(s.columns[f].index, "%.70q looks like a list: put | between a pod's models, and give a node one model and one zone", text)
		default:
			fmt.Fprintf(&value, "x%x", r)
		}
	}
	if value.Len() > 0 && len(content.IsLabelValue(value.String())) > 0 {
		s.Refuse(s.columns[f].index, "%.70q cannot be a label's value: keep to 63 characters, with a letter or a digit at each end", text)
	}
	key := spelling{f, strings.ToLower(value.String())}
	if before, known := s.spellings[key]; known && before != value.String() {
		s.Refuse(s.columns[f].index, "%.70q differs only in case from %q above, and labels tell them apart: write both alike", text, before)
	}
	s.spellings[key] = value.String()
	return value.String()
}
