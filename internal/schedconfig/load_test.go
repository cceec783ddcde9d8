package schedconfig_test

import (
	"os"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const header = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"

func save(t *testing.T, text string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("s.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return "s.yaml"
}

func TestLoadReadsFilesAsPeopleSaveThem(t *testing.T) {
	plain := header + "percentageOfNodesToScore: 30\n"
	for name, text := range map[string]string{
		"plain":            plain,
		"from Windows":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"document markers": "---\n" + plain + "---\n# the end\n",
		"JSON":             `{"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "percentageOfNodesToScore": 30}`,
	} {
		t.Run(name, func(t *testing.T) {
			config, err := schedconfig.LoadHonoured(save(t, text))
			if err != nil || *config.PercentageOfNodesToScore != 30 {
				t.Fatalf("got %+v, %v; want a percentage of 30", config, err)
			}
		})
	}
}

func TestBadInputNamesFilePlaceAndCure(t *testing.T) {
	const fitArgs = header + "profiles:\n- pluginConfig:\n  - name: NodeResourcesFit\n    args:\n"
	for _, c := range []struct{ name, text, place, cure string }{
		{"empty", "# nothing\n", "s.yaml: is empty", "start it with apiVersion"},
		{"syntax", header + "profiles:\n\t- schedulerName: a\n", "s.yaml:4:", "spaces"},
		{"misspelt", header + "percentageOfNodeToScore: 5\n", "s.yaml:3:1", `did you mean "percentageOfNodesToScore"`},
		{"wrong type", header + "percentageOfNodesToScore: 5%\n", "s.yaml:3:27", "a whole number"},
		{"twice", header + "parallelism: 1\nparallelism: 2\n", "s.yaml:4:1", "parallelism"},
		{"out of range", header + "profiles:\n- percentageOfNodesToScore: 101\n", "s.yaml:4:29: profiles[0].percentageOfNodesToScore", "use 1 to 100"},
		{"no backoff", header + "podInitialBackoffSeconds: 0\n", "s.yaml:3:27", "use 1 to"},
		{"backoffs crossed", header + "podInitialBackoffSeconds: 20\n", "s.yaml:1:1: podMaxBackoffSeconds", "raise it"},
		{"same name", header + "profiles:\n- schedulerName: a\n- schedulerName: a\n", "s.yaml:5:18", "its own name"},
		{"unknown plugin", header + "profiles:\n- plugins:\n    score:\n      enabled:\n      - name: ImageLocalty\n", "s.yaml:7:15", `did you mean "ImageLocality"`},
		{"wrong point", header + "profiles:\n- plugins:\n    score:\n      enabled: [{name: NodePorts}]\n", "s.yaml:6:24", "multiPoint or preFilter, filter"},
		{"misspelt argument", fitArgs + "      scoringStrategi: {type: MostAllocated}\n", "s.yaml:7:7", `did you mean "scoringStrategy"`},
		{"misspelt strategy", fitArgs + "      scoringStrategy:\n        type: mostAllocated\n", "s.yaml:8:15", `did you mean "MostAllocated"`},
		{"argument out of range", fitArgs + "      scoringStrategy:\n        type: MostAllocated\n        resources:\n        - {name: cpu, weight: 101}\n", "s.yaml:10:31", "use 1 to 100"},
		{"no shape", fitArgs + "      scoringStrategy: {type: RequestedToCapacityRatio}\n", "s.yaml:7:7", "give points such as"},
		{"another plugin's arguments", fitArgs + "      kind: NodeAffinityArgs\n", "s.yaml:7:13", "use NodeResourcesFitArgs"},
		{"added affinity", header + "profiles:\n- pluginConfig:\n  - name: NodeAffinity\n    args:\n      addedAffinity:\n        preferredDuringSchedulingIgnoredDuringExecution:\n        - preference:\n            matchExpressions:\n            - {key: a, operator: in, values: [b]}\n", "s.yaml:11:34", `"In"`},
		{"old version", strings.Replace(header, "/v1", "/v1beta3", 1), "s.yaml:1:13", "use kubescheduler.config.k8s.io/v1"},
		{"no kind", "apiVersion: kubescheduler.config.k8s.io/v1\n", "s.yaml:1:1: kind", "set it to KubeSchedulerConfiguration"},
		{"a kubeconfig", "apiVersion: v1\nkind: Config\nclusters: []\n", "s.yaml:2:7", "use KubeSchedulerConfiguration"},
		{"two documents", header + "---\n" + header, "s.yaml:4:1", "keep only"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := schedconfig.LoadHonoured(save(t, c.text))
			if err == nil || !strings.HasPrefix(err.Error(), c.place) || !strings.Contains(err.Error(), c.cure) {
				t.Fatalf("got %v\nwant one problem at %s, saying %s", err, c.place, c.cure)
			}
		})
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, err := schedconfig.LoadHonoured(save(t, header+"paralelism: 1\npercentageOfNodesToScore: -1\nextenders: [{urlPrefix: x}]\n"))
	if err == nil || strings.Count(err.Error(), "s.yaml:") != 3 {
		t.Fatalf("got %v; want 3 problems", err)
	}
}

func TestLoadKeepsWhatOnlyKubeSchedulerHonours(t *testing.T) {
	config, err := schedconfig.Load(save(t, header+"profiles:\n- plugins: {permit: {enabled: [{name: Theirs}]}}\n  pluginConfig:\n  - name: Theirs\n    args: {wait: 5}\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(config.Profiles[0].PluginConfig[0].Args.Raw); got != `{"wait":5}` {
		t.Errorf("arguments are %s", got)
	}
}

func TestAConfigurationInPlaceNeedsNoHeader(t *testing.T) {
	var report yamldoc.Report
	documents, _ := report.Parse("p.yaml", []byte("good: {podMaxBackoffSeconds: 3}\nbad:\n  podMaxBackoffSeconds: 0\n"))
	if config := schedconfig.DecodeHonoured(documents[0].Key("good")); report.Err() != nil || config.Kind == "" || *config.PodMaxBackoffSeconds != 3 {
		t.Errorf("got %+v, %v", config, report.Err())
	}
	schedconfig.DecodeHonoured(documents[0].Key("bad"))
	if err := report.Err(); err == nil || !strings.HasPrefix(err.Error(), "p.yaml:3:25: bad.podMaxBackoffSeconds") {
		t.Errorf("got %v", err)
	}
}
