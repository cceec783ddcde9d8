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
	{"leaderElection: {leaseDuration: 15s}", warned, "leaderElection"},
	{"parallelism: 16", warned, "parallelism"},
	{"enableProfiling: true", warned, "enableProfiling"},
	{"enableContentionProfiling: true", warned, "enableContentionProfiling"},
	{"delayCacheUntilActive: true", warned, "delayCacheUntilActive"},
	{"extenders: [{urlPrefix: x}]", refused, "extenders"},
	{"parallelism: 0", refused, "parallelism"},
	{withPlugins("preEnqueue: {}, queueSort: {}, postFilter: {}, reserve: {}, permit: {}, preBind: {}, postBind: {}"), honoured, "default-scheduler"},
	{withPlugins("preScore: {disabled: [{name: '*'}]}, score: {disabled: [{name: '*'}]}"), honoured, "default-scheduler"},
	{withPlugins("multiPoint: {disabled: [{name: EBSLimits}]}"), warned, "multiPoint.disabled[0]"},
	{withPlugins("score: {disabled: [{name: NodePorts}]}"), warned, "NodePorts has no score"},
	{withPlugins("filter: {enabled: [{name: NodeAffinity, weight: 5}]}"), warned, "filter.enabled[0].weight"},
	{withPlugins("preScore: {disabled: [{name: NodeAffinity}]}"), warned, "preScore: leaving out NodeAffinity"},
	{withPlugins("preFilter: {disabled: [{name: NodePorts}]}"), refused, "preFilter: lacks NodePorts"},
	{withPlugins("bind: {disabled: [{name: DefaultBinder}]}"), refused, "plugins.bind"},
	{withPlugins("placementGenerate: {enabled: [{name: A}]}"), refused, "placementGenerate"},
	{withPlugins("placementScore: {enabled: [{name: A}]}"), refused, "placementScore"},
	{withPlugins("podGroupPostFilter: {enabled: [{name: A}]}"), refused, "podGroupPostFilter"},
	{withArgs("NodePorts", "a: 1"), warned, "takes no arguments"},
	{withArgs("NodeResourceFit", ""), warned, `did you mean "NodeResourcesFit"`},
	{withArgs("NodeResourcesFit", "ignoredResources: [cpu]"), warned, "ignoredResources[0]"},
	{withArgs("NodeResourcesFit", "ignoredResourceGroups: [kubernetes.io]"), warned, "ignoredResourceGroups[0]"},
	{withArgs("NodeResourcesFit", "scoringStrategy: {type: MostAllocated, resources: [{name: gpu}]}"), warned, "resources[0]"},
	{withArgs("NodeResourcesFit", "scoringStrategy: {type: MostAllocated, requestedToCapacityRatio: {shape: [{}]}}"), warned, "requestedToCapacityRatio"},
	{withArgs("PodTopologySpread", "defaultingType: List, defaultConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [b]}]"), warned, "matchLabelKeys"},
	{withArgs("DynamicResources", "filterTimeout: 1s"), warned, "filterTimeout"},
	{"profiles: [{plugins: {multiPoint: {disabled: [{name: NodeAffinity}]}}, pluginConfig: [{name: NodeAffinity}]}]", warned, "NodeAffinity is not enabled"},
}

func withPlugins(sets string) string { return "profiles: [{plugins: {" + sets + "}}]" }

func withArgs(plugin, args string) string {
	return "profiles: [{pluginConfig: [{name: " + plugin + ", args: {" + args + "}}]}]"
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
		reflect.TypeOf(config.ClientConnection), reflect.TypeOf(config.Profiles).Elem(), reflect.TypeFor[configv1.Plugins](),
	} {
		for field := range section.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !slices.Contains(covered, name) {
				t.Errorf("%s.%s has no case", section.Name(), name)
			}
		}
	}
}

func TestUncheckedIsWhatAProfileLetsPass(t *testing.T) {
	settings, err := resolveText(t, `profiles:
- schedulerName: strict
- schedulerName: lax
  plugins:
    multiPoint: {disabled: [{name: SchedulingGates}, {name: NodePorts}, {name: ImageLocality}]}
    filter: {disabled: [{name: InterPodAffinity}]}
  pluginConfig:
  - {name: NodeResourcesFit, args: {ignoredResources: [cpu, a.com/gpu], ignoredResourceGroups: [b.com, kubernetes.io]}}`)
	got := fmt.Sprint(settings.Unchecked("strict"), settings.Unchecked("lax"), err)
	if want := "{[] [] []} {[SchedulingGates NodePorts InterPodAffinity] [a.com/gpu] [b.com]} <nil>"; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}
