package snapshot

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const secret = "hunter2"

// readByScheduling names the fields that an import may keep, where the varied cluster leaves some empty.
var readByScheduling = strings.Fields(`Namespace GenerateName Labels Taints Images Selector
	NodeName NodeSelector Affinity Tolerations TopologySpreadConstraints PriorityClassName PreemptionPolicy InitContainers HostIP
	PersistentVolumeClaim Ephemeral AWSElasticBlockStore GCEPersistentDisk AzureDisk Cinder PortworxVolume RBD IQN
	StorageClassName VolumeName VolumeAttributesClassName NodeAffinity AllowedTopologies NodeTopology UnhealthyPodEvictionPolicy`)

// readOnceThere may be planted in, but not made up.
var readOnceThere = []string{"CSI", "ISCSI", "ClaimRef"}

// plant puts the secret in every other text that value has room for.
func plant(value reflect.Value) {
	if reflect.PointerTo(value.Type()).Implements(reflect.TypeFor[json.Marshaler]()) || value.Type().Implements(reflect.TypeFor[json.Marshaler]()) {
		return
	}
	switch value.Kind() {
	case reflect.String:
		if value.Len() == 0 {
			value.SetString(secret)
		}
	case reflect.Map:
		if texts, is := value.Addr().Interface().(*map[string]string); is {
			if *texts == nil {
				*texts = map[string]string{}
			}
			(*texts)[secret] = secret
		}
	case reflect.Pointer:
		if value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		plant(value.Elem())
	case reflect.Slice:
		if value.Len() == 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		for i := range value.Len() {
			plant(value.Index(i))
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if !slices.Contains(readByScheduling, field.Name) && (!slices.Contains(readOnceThere, field.Name) || !inner.IsNil()) {
				plant(inner)
			}
		}
	}
}

func TestASecretInEveryOtherFieldStaysOut(t *testing.T) {
	objects := objectsIn(t, variedCluster)
	for _, object := range objects {
		plant(reflect.ValueOf(object).Elem())
	}
	planted, err := json.Marshal(objects)
	must(t, err)
	if n := strings.Count(string(planted), secret); n < 100*len(objects) {
		t.Fatalf("only %d secrets in %d objects", n, len(objects))
	}
	for line := range strings.Lines(textOf(t, imported(t, string(planted)))) {
		if strings.Contains(line, secret) {
			t.Errorf("the profile has %s", line)
		}
	}
}

func TestNoAliasPassesForAPlainName(t *testing.T) {
	text := nodeText("node-2", "zone-1", 4) + nodeText("node-1", "zone-2", 4) + podText("p", "node-1", "1", "namespace: ns-1, labels: {app: app-1, key-1: value-1}", "")
	draft, err := FromFiles(t.Context(), []string{"-"}, strings.NewReader(text), Options{Anonymize: true})
	must(t, err)
	if left := regexp.MustCompile(`(node|zone|ns|app|key|value)-[12]`).FindAllString(textOf(t, draft), -1); left != nil {
		t.Errorf("the profile has %q", left)
	}
}

func TestAnonymizingLeavesNoPrivateWord(t *testing.T) {
	for anonymize, wantWords := range map[bool]bool{false: true, true: false} {
		draft, err := FromFiles(t.Context(), []string{variedCluster}, nil, Options{Anonymize: anonymize})
		must(t, err)
		must(t, draft.Check())
		text := strings.ToLower(textOf(t, draft))
		for _, word := range []string{"acme", "192.0.2.7", "cluster.yaml"} {
			if strings.Contains(text, word) != wantWords {
				t.Errorf("anonymized: %t, has %q: %t\n%s", anonymize, word, !wantWords, text)
			}
		}
	}
}
