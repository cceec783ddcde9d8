package apivalidation

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation/apitest"
)

func TestRefusesAsKubeAPIServerDoes(t *testing.T) {
	for _, c := range apitest.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			var got []string
			for _, err := range judge(t, c) {
				got = append(got, err.Error())
			}
			if got, want := normalized(got), normalized(c.Answer.Refusals); !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

// The server prints a refused struct in its internal type, and a later apimachinery has reworded one message.
var (
	structValue = regexp.MustCompile(`value: \[?\{".*\}\]?:`)
	reworded    = strings.NewReplacer("a qualified name", "a valid label key")
)

func normalized(refusals []string) (lines []string) {
	for _, refusal := range refusals {
		lines = append(lines, reworded.Replace(structValue.ReplaceAllString(refusal, "value:")))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func judge(t *testing.T, c apitest.Case) field.ErrorList {
	object := apitest.Decode(t, c.Create)
	apidefaults.Object(object)
	if job, isJob := object.(*batchv1.Job); isJob {
		job.UID = apitest.UID
		apidefaults.JobSelector(job)
	}
	if c.Update == nil {
		return Object(object)
	}
	object.SetResourceVersion("1")
	stored, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	changed := apitest.Decode(t, apitest.Patch(t, stored, c.Update))
	apidefaults.Object(changed)
	return Update(changed, object)
}

func TestFastNameChecksAgreeWithAPIMachinery(t *testing.T) {
	pieces := []string{"a", "z", "0", "9", "A", "Z", "-", "_", ".", "/", " ", "\n", "é", "`", "{", "@", "[", ":", strings.Repeat("x", 61), strings.Repeat("x.", 125)}
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), 50, 50).Draw(t, "names") {
			name := strings.Join(parts, "")
			got := [...]bool{isDNSLabel(name), isDNSSubdomain(name), isLabelKey(name), isLabelValue(name)}
			want := [...]bool{
				len(validation.IsDNS1123Label(name)) == 0, len(validation.IsDNS1123Subdomain(name)) == 0,
				len(content.IsLabelKey(name)) == 0, len(content.IsLabelValue(name)) == 0,
			}
			if got != want {
				t.Fatalf("%q as DNS label, subdomain, label key, label value: got %v, want %v", name, got, want)
			}
		}
	})
}
