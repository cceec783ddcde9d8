package schedconfig_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/schedconfig"
)

func summary(s schedconfig.Settings) string {
	text := fmt.Sprintf("backoff %s-%s, qps %v/%d", s.InitialBackoff, s.MaxBackoff, s.QPS, s.Burst)
	for _, p := range s.Profiles {
		text += fmt.Sprintf(", %s %d%%", p.SchedulerName, p.PercentageOfNodesToScore)
	}
	return text
}

func resolveText(t *testing.T, text string) (schedconfig.Settings, error) {
	t.Helper()
	config, err := schedconfig.Load(save(t, header+text))
	if err != nil {
		t.Fatal(err)
	}
	return schedconfig.Resolve(config, schedconfig.Host{})
}

type outcome int

const (
	honoured outcome = iota
	warned
	refused
)

// settingCases gives, for an honoured setting, part of the summary, and otherwise the name to be reported.
var settingCases = []struct {
	text    string
	outcome outcome
	want    string
}{
	{"", honoured, "backoff 1s-10s, qps 0/100, default-scheduler 0%"},
	{"percentageOfNodesToScore: 30", honoured, "default-scheduler 30%"},
	{"profiles: [{schedulerName: a}, {schedulerName: b, percentageOfNodesToScore: 0}]\npercentageOfNodesToScore: 30", honoured, "a 30%, b 0%"},
	{"podInitialBackoffSeconds: 2", honoured, "2s-10s"},
	{"podMaxBackoffSeconds: 3", honoured, "1s-3s"},
	{"clientConnection: {qps: 50, burst: 70}", honoured, "qps 50/70"},
	{"leaderElection: {leaderElect: false}\nparallelism: 1", honoured, "default-scheduler"},
	{"clientConnection: {burst: 70}", warned, "clientConnection.burst"},
	{"clientConnection: {kubeconfig: k}", warned, "clientConnection.kubeconfig"},
	{"clientConnection: {contentType: application/json}", warned, "clientConnection.contentType"},
	{"clientConnection: {acceptContentTypes: application/json}", warned, "clientConnection.acceptContentTypes"},
	{"leaderElection: {leaderElect: true}", warned, "leaderElection"},
	{"parallelism: 16", warned, "parallelism"},
	{"enableProfiling: true", warned, "enableProfiling"},
	{"enableContentionProfiling: true", warned, "enableContentionProfiling"},
	{"delayCacheUntilActive: true", warned, "delayCacheUntilActive"},
	{"extenders: [{urlPrefix: x}]", refused, "extenders"},
	{"profiles: [{plugins: {score: {disabled: [{name: '*'}]}}}]", refused, "profiles[0].plugins"},
	{"profiles: [{pluginConfig: [{name: NodeResourcesFit}]}]", refused, "profiles[0].pluginConfig[0]"},
}

func TestSettingsAreHonouredWarnedOfOrRefused(t *testing.T) {
	for _, c := range settingCases {
		t.Run(c.text, func(t *testing.T) {
			settings, err := resolveText(t, c.text)
			got, text := honoured, summary(settings)
			if err != nil {
				got, text = refused, err.Error()
			} else if len(settings.Warnings) > 0 {
				got, text = warned, strings.Join(settings.Warnings, "\n")
			}
			if got != c.outcome || !strings.Contains(text, c.want) {
				t.Errorf("got outcome %d, %q; want %d, %q", got, text, c.outcome, c.want)
			}
		})
	}
}

// A field that a newer Kubernetes adds would otherwise be read and dropped silently.
func TestEverySettingHasACase(t *testing.T) {
	var covered []string
	for _, c := range settingCases {
		covered = append(covered, strings.FieldsFunc(c.text, func(r rune) bool { return strings.ContainsRune(" \n:,[]{}", r) })...)
	}
	var config configv1.KubeSchedulerConfiguration
	for _, section := range []reflect.Type{
		reflect.TypeOf(config), reflect.TypeOf(config.DebuggingConfiguration),
		reflect.TypeOf(config.ClientConnection), reflect.TypeOf(config.Profiles).Elem(),
	} {
		for field := range section.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !slices.Contains(covered, name) {
				t.Errorf("%s.%s has no case", section.Name(), name)
			}
		}
	}
}
