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

// Load reads a YAML or JSON file as Decode does. Its error gives every problem with its place in the file.
func Load(path string) (*configv1.KubeSchedulerConfiguration, error) { return load(path, Decode) }

// LoadHonoured reads a YAML or JSON file as DecodeHonoured does.
func LoadHonoured(path string) (*configv1.KubeSchedulerConfiguration, error) {
	return load(path, DecodeHonoured)
}

// Decode reads a configuration strictly, whether or not the engine honours its
// settings, and reports problems to root. It fills in an omitted apiVersion and kind.
func Decode(root yamldoc.Value) *configv1.KubeSchedulerConfiguration {
	config := new(configv1.KubeSchedulerConfiguration)
	if !isAnotherKind(root) {
		root.Decode(config)
		decodeArgs(root, config)
		expect(root.Key("apiVersion"), configv1.SchemeGroupVersion.String())
	}
	expect(root.Key("kind"), kind)
	config.APIVersion, config.Kind = configv1.SchemeGroupVersion.String(), kind
	return config
}

// DecodeHonoured is Decode for the engine with its built-in plugins: it also reports whatever Resolve would refuse.
func DecodeHonoured(root yamldoc.Value) *configv1.KubeSchedulerConfiguration {
	config := Decode(root)
	for _, p := range resolve(config, Host{}).problems {
		root.At(p.field).Problemf("%s", p.text)
	}
	return config
}

func load(path string, decode func(yamldoc.Value) *configv1.KubeSchedulerConfiguration) (*configv1.KubeSchedulerConfiguration, error) {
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

	root := documents[0]
	config := decode(root)
	if !isAnotherKind(root) {
		require(root.Key("apiVersion"), config.APIVersion)
		require(root.Key("kind"), config.Kind)
	}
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

func require(value yamldoc.Value, want string) {
	if !value.Exists() {
		value.Problemf("is missing: set it to %s", want)
	}
}

func expect(value yamldoc.Value, want string) {
	if value.Exists() && value.Text() != want {
		value.Problemf("is %q: use %s", value.Text(), want)
	}
}
