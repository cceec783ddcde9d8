package manifest

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// FuzzManifests holds that every problem has a place, and that a file without any gives only what an API server would take.
func FuzzManifests(f *testing.F) {
	for _, kind := range WorkloadKinds() {
		f.Add("kind: " + kind + "\n" + replicated)
	}
	for _, kind := range SupportingKinds() {
		f.Add("kind: List\nitems:\n- {kind: " + kind + ", metadata: {name: a}, spec: {}}\n")
	}
	f.Add(`[{"kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "c", "image": "i", "resources": {"limits": {"cpu": 1}}}]}}]`)
	f.Add("kind: Job\nmetadata: {name: a}\nspec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}")
	f.Fuzz(func(t *testing.T, text string) {
		var report yamldoc.Report
		var created []runtime.Object
		documents, _ := report.Parse("f", []byte(text))
		for _, manifest := range Unlist(documents) {
			if !slices.Contains(WorkloadKinds(), Kind(manifest)) {
				if object := Supporting(manifest); object != nil {
					apidefaults.Object(object)
					created = append(created, object)
				}
				continue
			}
			w := ReadWorkload(manifest)
			w.CheckController()
			if report.Err() == nil {
				pod, _ := w.Replica(0)
				created = append(created, w.Admit(pod, nil))
			}
		}
		if err := report.Err(); err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("a problem has no place: %v", err)
			}
			return
		}
		for _, object := range created {
			if problems := apivalidation.Object(object); len(problems) > 0 {
				t.Errorf("accepted in spite of %v", problems)
			}
		}
	})
}
