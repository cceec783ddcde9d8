package registry

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// fieldReader says whether a field of a stored object has the value.
type fieldReader func(object []byte, value string) bool

func stringField[T any](jsonPath string) fieldReader {
	path := protofield.In[T](jsonPath)
	return func(object []byte, value string) bool { return string(path.Bytes(object)) == value }
}

func boolField[T any](jsonPath string) fieldReader {
	path := protofield.In[T](jsonPath)
	return func(object []byte, value string) bool { return strconv.FormatBool(path.Bool(object)) == value }
}

// Every kind has its metadata in the same place as a pod.
var (
	metadataFields = map[string]fieldReader{
		"metadata.name":      stringField[corev1.Pod]("metadata.name"),
		"metadata.namespace": stringField[corev1.Pod]("metadata.namespace"),
	}
)

// Selection is the objects that a list or watch is about. It judges them in
// their stored form, so a watch costs no decoding.
type Selection struct {
	resource  *Resource
	namespace string
	labels    labels.Selector
	fields    []fieldTerm
}

type fieldTerm struct {
	has   fieldReader
	value string
	want  bool
}

// Select builds a Selection. An empty namespace or nil selector restricts nothing.
func Select(resource *Resource, namespace string, byLabel labels.Selector, byField fields.Selector) (*Selection, error) {
	s := &Selection{resource: resource, namespace: namespace}
	if byLabel != nil && !byLabel.Empty() {
		s.labels = byLabel
	}
	if byField == nil {
		return s, nil
	}
	for _, term := range byField.Requirements() {
		reader := metadataFields[term.Field]
		if reader == nil {
			reader = resource.fields[term.Field]
		}
		if reader == nil {
			return nil, apierrors.NewBadRequest("field label not supported: " + term.Field)
		}
		s.fields = append(s.fields, fieldTerm{reader, term.Value, term.Operator != selection.NotEquals})
	}
	return s, nil
}

func (s *Selection) matches(key keyspace.ObjectKey, object []byte) bool {
	if s.namespace != "" {
		if _, namespace, _ := key.Split(); namespace != s.namespace {
			return false
		}
	}
	for _, term := range s.fields {
		if term.has(object, term.value) != term.want {
			return false
		}
	}
	return s.labels == nil || s.labels.Matches(StoredLabels(object))
}

// StoredLabels are the labels inside an encoded object.
type StoredLabels []byte

// Lookup returns a label's value, and whether it is there.
func (l StoredLabels) Lookup(key string) (string, bool) {
	value, found := protofield.Labels.Lookup(l, key)
	return string(value), found
}

// Has says whether a label is there.
func (l StoredLabels) Has(key string) bool {
	_, found := protofield.Labels.Lookup(l, key)
	return found
}

// Get returns a label's value, or "".
func (l StoredLabels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}
