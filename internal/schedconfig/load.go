// Package schedconfig reads a KubeSchedulerConfiguration and says what of it the engine honours.
package schedconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	configv1 "k8s.io/kube-scheduler/config/v1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/textfile"
)

const (
	kind        = "KubeSchedulerConfiguration"
	maxFileSize = 1 << 20
)

// Load reads a YAML or JSON file strictly, whether or not the engine honours
// its settings. Every line of an error starts with path.
func Load(path string) (*configv1.KubeSchedulerConfiguration, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	config, err := parse(text)
	return config, InFile(path, err)
}

// InFile starts every line of err, which may be nil, with path.
func InFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(path + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+path+": "))
}

func parse(text []byte) (*configv1.KubeSchedulerConfiguration, error) {
	document, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, err
	}
	if hasSecondDocument(text) {
		return nil, fmt.Errorf("holds several YAML documents; keep only the %s", kind)
	}
	config := new(configv1.KubeSchedulerConfiguration)
	unknown, err := strictjson.UnmarshalStrict(document, config)
	apiVersion := configv1.SchemeGroupVersion.String()
	if config.APIVersion != apiVersion || config.Kind != kind {
		return nil, fmt.Errorf("has apiVersion %q and kind %q; want %s and %s", config.APIVersion, config.Kind, apiVersion, kind)
	}
	if err != nil {
		return nil, describeMismatch(err)
	}
	for i, err := range unknown {
		unknown[i] = fmt.Errorf("%w; correct its spelling or remove it", err)
	}
	if len(unknown) > 0 {
		return nil, errors.Join(unknown...)
	}
	return config, nil
}

func hasSecondDocument(text []byte) bool {
	decoder, documents := yamlv3.NewDecoder(bytes.NewReader(text)), 0
	for {
		var document yamlv3.Node
		if err := decoder.Decode(&document); err != nil {
			return documents > 1 || !errors.Is(err, io.EOF)
		}
		if document.Content[0].Tag != "!!null" {
			documents++
		}
	}
}

func describeMismatch(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: got %s; want %s", mismatch.Field, mismatch.Value, mismatch.Type.Kind())
	}
	return err
}
