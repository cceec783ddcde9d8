package rest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// maxBodyBytes is kube-apiserver's limit.
const maxBodyBytes = 3 << 20

func (c call) readBody() (mediaType string, body []byte, err error) {
	body, err = io.ReadAll(http.MaxBytesReader(c.w, c.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", maxBodyBytes))
	}
	if err != nil {
		return "", nil, apierrors.NewBadRequest("the body could not be read: " + err.Error())
	}
	mediaType = c.Header.Get("Content-Type")
	if parsed, _, err := mime.ParseMediaType(mediaType); err == nil {
		mediaType = parsed
	}
	return mediaType, body, nil
}

// message is anything that a body can hold.
type message interface {
	runtime.Object
	Unmarshal([]byte) error
}

// readInto decodes the body, which may leave out its kind but not name another.
func (c call) readInto(into message, kind string) error {
	mediaType, body, err := c.readBody()
	if err != nil {
		return err
	}
	found, err := decode(mediaType, body, into, kind)
	if err != nil {
		return err
	}
	if err := c.validation.judge(found, c.w.Header()); err != nil {
		return apierrors.NewBadRequest(fmt.Sprintf("%s in version \"v1\" cannot be handled as a %[1]s: %v", kind, err))
	}
	return nil
}

// readObject is readInto for an object, which may not name another version either.
func (c call) readObject(kind *registry.Resource) (registry.Object, error) {
	object := kind.New()
	if err := c.readInto(object, kind.Kind); err != nil {
		return nil, err
	}
	if named := object.GetObjectKind().GroupVersionKind().GroupVersion(); !named.Empty() && named != kind.GroupVersion {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body has apiVersion %s, and this URL takes %s", named, kind.GroupVersion))
	}
	return object, nil
}

func decode(mediaType string, body []byte, into message, kind string) (found strays, err error) {
	var named string
	switch mediaType {
	case protobufType:
		named, err = decodeProtobuf(body, into, kind)
	case yamlType:
		found, err = decodeYAML(body, into)
		named = into.GetObjectKind().GroupVersionKind().Kind
	case jsonType, "":
		found, err = kjson.UnmarshalStrict(body, into)
		named = into.GetObjectKind().GroupVersionKind().Kind
	default:
		return nil, unsupportedMediaType(jsonType + ", " + yamlType + ", " + protobufType)
	}
	if named != "" && named != kind {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body is a %s, and this URL takes a %s", named, kind))
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body cannot be handled as a %s: %v", kind, err))
	}
	return found, nil
}

func decodeYAML(body []byte, into message) (found strays, err error) {
	if err := yamldoc.CheckAliases(body); err != nil {
		return nil, err
	}
	converted, repeated := yaml.YAMLToJSONStrict(body)
	if repeated != nil {
		if converted, err = yaml.YAMLToJSON(body); err != nil {
			return nil, err
		}
		found = strays{repeated}
	}
	unknown, err := kjson.UnmarshalStrict(converted, into)
	return append(found, unknown...), err
}

func decodeProtobuf(body []byte, into message, want string) (kind string, err error) {
	body, ok := bytes.CutPrefix(body, []byte(protobufMagic))
	if !ok {
		return "", errors.New("it lacks Kubernetes' protobuf prefix")
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(body); err != nil || (envelope.Kind != "" && envelope.Kind != want) {
		return envelope.Kind, err
	}
	return envelope.Kind, into.Unmarshal(envelope.Raw)
}

func unsupportedMediaType(accepted string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusUnsupportedMediaType, Reason: metav1.StatusReasonUnsupportedMediaType,
		Message: "the body of the request was in an unknown format - accepted media types include: " + accepted,
	}}
}
