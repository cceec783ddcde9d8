// Package apitest holds requests and what a real kube-apiserver answered, for
// the tests of defaulting and validation. TestRecord renews the answers.
package apitest

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/apikinds"
)

var (
	//go:embed cases.yaml
	casesFile []byte
	//go:embed answers.jsonl
	answersFile []byte
)

const (
	inDefault = `"metadata":{"name":"o","namespace":"default"}`
	template  = `"template":{"metadata":{"labels":{"app":"a"}},"spec":{"containers":[{"name":"c","image":"pause:3","resources":{"limits":{"cpu":"1"}}}]}}`
)

// UID stands in the answers for the one that the server drew.
const UID = "the-uid"

// baseObjects are what the cases patch, by resource.
var baseObjects = map[string]string{
	"pods":       `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","namespace":"default"},"spec":{"containers":[{"name":"c","image":"pause:3"}]}}`,
	"nodes":      `{"apiVersion":"v1","kind":"Node","metadata":{"name":"n"}}`,
	"namespaces": `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"ns"}}`,

	"priorityclasses":        `{"apiVersion":"scheduling.k8s.io/v1","kind":"PriorityClass","metadata":{"name":"o"},"value":1}`,
	"storageclasses":         `{"apiVersion":"storage.k8s.io/v1","kind":"StorageClass","metadata":{"name":"o"},"provisioner":"disk.example.com"}`,
	"csidrivers":             `{"apiVersion":"storage.k8s.io/v1","kind":"CSIDriver","metadata":{"name":"o"}}`,
	"csinodes":               `{"apiVersion":"storage.k8s.io/v1","kind":"CSINode","metadata":{"name":"o"}}`,
	"csistoragecapacities":   `{"apiVersion":"storage.k8s.io/v1","kind":"CSIStorageCapacity",` + inDefault + `,"storageClassName":"a"}`,
	"volumeattachments":      `{"apiVersion":"storage.k8s.io/v1","kind":"VolumeAttachment","metadata":{"name":"o"},"spec":{"attacher":"a","nodeName":"n","source":{"persistentVolumeName":"v"}}}`,
	"persistentvolumes":      `{"apiVersion":"v1","kind":"PersistentVolume","metadata":{"name":"o"},"spec":{"accessModes":["ReadWriteOnce"],"capacity":{"storage":"1Gi"},"csi":{"driver":"d","volumeHandle":"h"}}}`,
	"persistentvolumeclaims": `{"apiVersion":"v1","kind":"PersistentVolumeClaim",` + inDefault + `,"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}}`,
	"services":               `{"apiVersion":"v1","kind":"Service",` + inDefault + `,"spec":{"ports":[{"port":80}]}}`,
	"replicationcontrollers": `{"apiVersion":"v1","kind":"ReplicationController",` + inDefault + `,"spec":{` + template + `}}`,
	"replicasets":            `{"apiVersion":"apps/v1","kind":"ReplicaSet",` + inDefault + `,"spec":{"selector":{"matchLabels":{"app":"a"}},` + template + `}}`,
	"statefulsets":           `{"apiVersion":"apps/v1","kind":"StatefulSet",` + inDefault + `,"spec":{"selector":{"matchLabels":{"app":"a"}},` + template + `}}`,
	"deployments":            `{"apiVersion":"apps/v1","kind":"Deployment",` + inDefault + `,"spec":{"selector":{"matchLabels":{"app":"a"}},` + template + `}}`,
	"daemonsets":             `{"apiVersion":"apps/v1","kind":"DaemonSet",` + inDefault + `,"spec":{"selector":{"matchLabels":{"app":"a"}},` + template + `}}`,
	"jobs":                   `{"apiVersion":"batch/v1","kind":"Job",` + inDefault + `,"spec":{"template":{"spec":{"restartPolicy":"Never","containers":[{"name":"c","image":"pause:3"}]}}}}`,
	"poddisruptionbudgets":   `{"apiVersion":"policy/v1","kind":"PodDisruptionBudget",` + inDefault + `}`,
	"events": `{"apiVersion":"events.k8s.io/v1","kind":"Event",` + inDefault + `,"eventTime":"2026-01-01T00:00:00.000000Z","type":"Normal",` +
		`"reason":"Scheduled","action":"Binding","reportingController":"c","reportingInstance":"i","regarding":{"namespace":"default","name":"p"}}`,
}

// Case is an object to create and, for some, a change to it.
type Case struct {
	Name     string          `json:"name"`
	Resource string          `json:"resource"`
	Create   json.RawMessage `json:"create"`
	// Update is a JSON merge patch.
	Update json.RawMessage `json:"update"`
	Answer Answer          `json:"-"`
}

// Answer is the outcome of a case's last request.
type Answer struct {
	Name string `json:"name"`
	// Refusals are sorted, and each reads "field: message".
	Refusals []string `json:"refusals,omitempty"`
	// Stored is the object that a create made, without the metadata that the server owns.
	Stored json.RawMessage `json:"stored,omitempty"`
}

// Cases returns every case with its recorded answer.
func Cases(t *testing.T) []Case {
	t.Helper()
	cases, answers := requests(t), json.NewDecoder(bytes.NewReader(answersFile))
	for i := range cases {
		if err := answers.Decode(&cases[i].Answer); err != nil || cases[i].Answer.Name != cases[i].Name {
			t.Fatalf("case %q has no answer (%v): see TestRecord", cases[i].Name, err)
		}
	}
	return cases
}

func requests(t *testing.T) []Case {
	t.Helper()
	var cases []Case
	if err := yaml.Unmarshal(casesFile, &cases); err != nil {
		t.Fatal(err)
	}
	for i := range cases {
		c := &cases[i]
		c.Resource = cmp.Or(c.Resource, "pods")
		c.Create = Patch(t, []byte(baseObjects[c.Resource]), c.Create)
	}
	return cases
}

// Patch applies a JSON merge patch.
func Patch(t *testing.T, object, patch []byte) []byte {
	t.Helper()
	patched, err := jsonpatch.MergePatch(object, patch)
	if err != nil {
		t.Fatal(err)
	}
	return patched
}

// Decode reads an object of a case.
func Decode(t *testing.T, object []byte) apikinds.Object {
	t.Helper()
	decoded, _, err := strictCodecs.UniversalDeserializer().Decode(object, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return decoded.(apikinds.Object)
}

var strictCodecs = serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict)
