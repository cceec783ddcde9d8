// Package trial puts pods before the real kube-scheduler and records its verdicts.
package trial

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/klauspost/compress/zstd"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
)

// Case is a cluster, a configuration and the pods to judge. Once recorded it needs nothing else.
type Case struct {
	Seed   uint64
	Config *configv1.KubeSchedulerConfiguration
	// Sequence says that a probe stays where it was bound, and that the order of probes matters.
	Sequence bool
	// Objects are to be created in order. Recording replaces them with what the API server holds.
	Objects Objects
	// Probes are as a user would send them, without defaults.
	Probes []*corev1.Pod
	// Verdicts are kube-scheduler's, one for each probe.
	Verdicts []Verdict
}

// Verdict is the outcome of a pod's first attempt.
type Verdict struct {
	// Gated says that there was no attempt.
	Gated    bool     `json:",omitempty"`
	Feasible []string `json:",omitempty"`
	// Scores holds the weighted scores other than zero, by node and plugin.
	Scores map[string]map[string]int64 `json:",omitempty"`
	// Node is the one chosen.
	Node string `json:",omitempty"`
	// Examined is known only in a sequence.
	Examined   int         `json:",omitempty"`
	Message    string      `json:",omitempty"`
	Preemption *Preemption `json:",omitempty"`
}

// Preemption is a nominated node and its victims, as sorted namespace/name.
type Preemption struct {
	Node    string
	Victims []string
}

// Objects is a list of mixed kinds that survives JSON.
type Objects []apikinds.Object

// MarshalJSON writes each object with its kind.
func (o Objects) MarshalJSON() ([]byte, error) {
	for _, object := range o {
		object.GetObjectKind().SetGroupVersionKind(kindOf(object).GroupVersionKind)
	}
	return json.Marshal([]apikinds.Object(o))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (o *Objects) UnmarshalJSON(text []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(text, &items); err != nil {
		return err
	}
	for _, item := range items {
		object, _, err := scheme.Codecs.UniversalDeserializer().Decode(item, nil, nil)
		if err != nil {
			return err
		}
		*o = append(*o, object.(apikinds.Object))
	}
	return nil
}

// Save writes the case as compressed JSON.
func (c *Case) Save(path string) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
	if err != nil {
		return err
	}
	defer encoder.Close()
	// An interrupted run must not leave half a case for the next to read.
	if err := os.WriteFile(path+".part", encoder.EncodeAll(text, nil), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}

// Load reads what Save wrote.
func Load(path string) (*Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder, err := zstd.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	var c Case
	if err := json.NewDecoder(decoder).Decode(&c); err != nil {
		return nil, fmt.Errorf("%s: %w: delete it and record it again", path, err)
	}
	return &c, nil
}
