package schedconfig_test

import (
	"os"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/schedconfig"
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
		{"plugin arguments", header + "profiles:\n- pluginConfig:\n  - name: NodeResourcesFit\n", "s.yaml:5:5", `"NodeResourcesFit" are not supported; remove`},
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
	config, err := schedconfig.Load(save(t, header+"profiles:\n- pluginConfig:\n  - name: InterPodAffinity\n    args: {hardPodAffinityWeight: 5}\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(config.Profiles[0].PluginConfig[0].Args.Raw); got != `{"hardPodAffinityWeight":5}` {
		t.Errorf("arguments are %s", got)
	}
}
