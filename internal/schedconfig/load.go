// Package schedconfig reads a KubeSchedulerConfiguration and says what of it the engine honours.
package schedconfig

import (
	"fmt"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/textfile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	kind        = "KubeSchedulerConfiguration"
	maxFileSize = 1 << 20
)

// Load reads a YAML or JSON file strictly, whether or not the engine honours
// its settings. Its error gives every problem with its place in the file.
func Load(path string) (*configv1.KubeSchedulerConfiguration, error) {
	return load(path, func(*configv1.KubeSchedulerConfiguration) []problem { return nil })
}

// LoadHonoured is Load for the engine: it also reports whatever Resolve would refuse.
func LoadHonoured(path string) (*configv1.KubeSchedulerConfiguration, error) {
	return load(path, func(config *configv1.KubeSchedulerConfiguration) []problem { return resolve(config).problems })
}

func load(path string, check func(*configv1.KubeSchedulerConfiguration) []problem) (*configv1.KubeSchedulerConfiguration, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	var report yamldoc.Report
	documents, ok := report.Parse(path, text)
	if !ok {
		return nil, report.Err()
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s: is empty: start it with apiVersion: %s and kind: %s", path, configv1.SchemeGroupVersion, kind)
	}
	if len(documents) > 1 {
		documents[1].Problemf("a second YAML document starts here: keep only the %s", kind)
	}

	config, root := new(configv1.KubeSchedulerConfiguration), documents[0]
	if !isAnotherKind(root) {
		root.Decode(config)
		expect(root.Key("apiVersion"), configv1.SchemeGroupVersion.String())
		for _, p := range check(config) {
			root.At(p.field).Problemf("%s", p.text)
		}
	}
	expect(root.Key("kind"), kind)
	if err := report.Err(); err != nil {
		return nil, err
	}
	return config, nil
}

// isAnotherKind spots a wrong file, a kubeconfig say, whose keys are not worth a problem each.
func isAnotherKind(root yamldoc.Value) bool {
	found := root.Key("kind").Text()
	return found != "" && found != kind
}

func expect(value yamldoc.Value, want string) {
	switch {
	case !value.Exists():
		value.Problemf("is missing: set it to %s", want)
	case value.Text() != want:
		value.Problemf("is %q: use %s", value.Text(), want)
	}
}
