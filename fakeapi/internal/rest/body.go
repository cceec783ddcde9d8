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
	return decode(mediaType, body, into, kind)
}

func decode(mediaType string, body []byte, into message, kind string) (err error) {
	var found string
	switch mediaType {
	case protobufType:
		found, err = decodeProtobuf(body, into, kind)
	case yamlType:
		if body, err = yaml.YAMLToJSON(body); err == nil {
			found, err = decodeJSON(body, into)
		}
	case jsonType, "":
		found, err = decodeJSON(body, into)
	default:
		return unsupportedMediaType(jsonType + ", " + yamlType + ", " + protobufType)
	}
	if found != "" && found != kind {
		return apierrors.NewBadRequest(fmt.Sprintf("the body is a %s, and this URL takes a %s", found, kind))
	}
	if err != nil {
		return apierrors.NewBadRequest(fmt.Sprintf("the body cannot be handled as a %s: %v", kind, err))
	}
	return nil
}

func decodeJSON(body []byte, into message) (kind string, err error) {
	err = kjson.UnmarshalCaseSensitivePreserveInts(body, into)
	return into.GetObjectKind().GroupVersionKind().Kind, err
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
	return statusError(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
		"the body of the request was in an unknown format - accepted media types include: "+accepted)
}
