package rest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

const (
	jsonType      = runtime.ContentTypeJSON
	yamlType      = runtime.ContentTypeYAML
	protobufType  = runtime.ContentTypeProtobuf
	protobufMagic = "k8s\x00"
)

// format turns stored objects into what a client asked for. Each method appends to out.
type format interface {
	contentType() string
	streamType() string
	object(out []byte, resource *registry.Resource, stored []byte) ([]byte, error)
	event(out []byte, resource *registry.Resource, event registry.Event) ([]byte, error)
	errorEvent(out []byte, status metav1.Status) ([]byte, error)
	// A list is its start, an item for each of items, and its end.
	listStart(out []byte, resource *registry.Resource, items []store.Item, listMeta metav1.ListMeta) ([]byte, error)
	listItem(out []byte, resource *registry.Resource, stored []byte, first bool) ([]byte, error)
	listEnd(out []byte) []byte
}

// negotiate picks the first acceptable format. Requests for any view of an object
// but a Table in JSON are passed over; clients list a plain one after them.
func negotiate(accept string, parameters url.Values) (format, error) {
	if accept == "" {
		return jsonFormat{}, nil
	}
	for choice := range strings.SplitSeq(accept, ",") {
		mediaType, params, err := mime.ParseMediaType(choice)
		switch {
		case mediaType == jsonType && params["as"] == tableType.Kind && params["g"] == metav1.GroupName && params["v"] == "v1":
			return newTableFormat(parameters.Get("includeObject"))
		case err != nil || params["as"] != "":
		case mediaType == protobufType:
			return protobufFormat{}, nil
		case mediaType == jsonType || mediaType == "*/*" || mediaType == "application/*":
			return jsonFormat{}, nil
		}
	}
	return nil, statusError(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable, "only the following media types are accepted: "+jsonType+", "+protobufType)
}

type jsonFormat struct{}

func (jsonFormat) contentType() string { return jsonType }
func (jsonFormat) streamType() string  { return jsonType }

func (jsonFormat) object(out []byte, resource *registry.Resource, stored []byte) ([]byte, error) {
	object, err := resource.Decode(stored)
	if err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(resource.GroupVersion.WithKind(resource.Kind))
	return appendJSON(out, object)
}

func (f jsonFormat) event(out []byte, resource *registry.Resource, event registry.Event) ([]byte, error) {
	out, err := f.object(fmt.Appendf(out, `{"type":%q,"object":`, event.Type), resource, event.Object)
	return append(out, "}\n"...), err
}

func (jsonFormat) errorEvent(out []byte, status metav1.Status) ([]byte, error) {
	out, err := appendJSON(fmt.Appendf(out, `{"type":%q,"object":`, watch.Error), status)
	return append(out, "}\n"...), err
}

func (jsonFormat) listStart(out []byte, resource *registry.Resource, _ []store.Item, listMeta metav1.ListMeta) ([]byte, error) {
	out, err := appendListMeta(out, metav1.TypeMeta{Kind: resource.Kind + "List", APIVersion: resource.GroupVersion.String()}, listMeta)
	return append(out, `,"items":[`...), err
}

// appendListMeta opens a list in JSON, up to the end of its metadata.
func appendListMeta(out []byte, listType metav1.TypeMeta, listMeta metav1.ListMeta) ([]byte, error) {
	return appendJSON(fmt.Appendf(out, `{"kind":%q,"apiVersion":%q,"metadata":`, listType.Kind, listType.APIVersion), listMeta)
}

func (jsonFormat) listItem(out []byte, resource *registry.Resource, stored []byte, first bool) ([]byte, error) {
	object, err := resource.Decode(stored)
	if err != nil {
		return nil, err
	}
	if !first {
		out = append(out, ',')
	}
	return appendJSON(out, object)
}

func (jsonFormat) listEnd(out []byte) []byte { return append(out, "]}\n"...) }

func appendJSON[T any](out []byte, value T) ([]byte, error) {
	data, err := json.Marshal(value)
	return append(out, data...), err
}

// protobufFormat wraps the stored bytes without decoding them. Each message
// that it builds (Unknown, TypeMeta, WatchEvent, RawExtension, any list) needs
// only the fields numbered 1 and 2.
type protobufFormat struct{}

func (protobufFormat) contentType() string { return protobufType }
func (protobufFormat) streamType() string  { return protobufType + ";stream=watch" }

func (protobufFormat) object(out []byte, resource *registry.Resource, stored []byte) ([]byte, error) {
	return append(appendEnvelope(out, resource.GroupVersion.String(), resource.Kind, len(stored)), stored...), nil
}

func (protobufFormat) event(out []byte, resource *registry.Resource, event registry.Event) ([]byte, error) {
	return appendFrame(out, event.Type, resource.GroupVersion.String(), resource.Kind, event.Object), nil
}

func (protobufFormat) errorEvent(out []byte, status metav1.Status) ([]byte, error) {
	data, err := status.Marshal()
	return appendFrame(out, watch.Error, status.APIVersion, status.Kind, data), err
}

func (protobufFormat) listStart(out []byte, resource *registry.Resource, items []store.Item, listMeta metav1.ListMeta) ([]byte, error) {
	meta, err := listMeta.Marshal()
	size := fieldSize(len(meta))
	for _, item := range items {
		size += fieldSize(len(item.Object))
	}
	out = appendEnvelope(out, resource.GroupVersion.String(), resource.Kind+"List", size)
	return append(appendFieldStart(out, 1, len(meta)), meta...), err
}

func (protobufFormat) listItem(out []byte, _ *registry.Resource, stored []byte, _ bool) ([]byte, error) {
	return append(appendFieldStart(out, 2, len(stored)), stored...), nil
}

func (protobufFormat) listEnd(out []byte) []byte { return out }

// appendEnvelope writes a runtime.Unknown up to where its content of size bytes begins.
func appendEnvelope(out []byte, apiVersion, kind string, size int) []byte {
	out = appendFieldStart(append(out, protobufMagic...), 1, fieldSize(len(apiVersion))+fieldSize(len(kind)))
	out = append(appendFieldStart(out, 1, len(apiVersion)), apiVersion...)
	out = append(appendFieldStart(out, 2, len(kind)), kind...)
	return appendFieldStart(out, 2, size)
}

// appendFrame writes a metav1.WatchEvent behind its length.
func appendFrame(out []byte, eventType watch.EventType, apiVersion, kind string, object []byte) []byte {
	enveloped := len(protobufMagic) + fieldSize(fieldSize(len(apiVersion))+fieldSize(len(kind))) + fieldSize(len(object))
	out = binary.BigEndian.AppendUint32(out, uint32(fieldSize(len(eventType))+fieldSize(fieldSize(enveloped))))
	out = append(appendFieldStart(out, 1, len(eventType)), eventType...)
	out = appendFieldStart(appendFieldStart(out, 2, fieldSize(enveloped)), 1, enveloped)
	return append(appendEnvelope(out, apiVersion, kind, len(object)), object...)
}

func appendFieldStart(out []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(out, number, protowire.BytesType), uint64(size))
}

func fieldSize(content int) int { return protowire.SizeTag(1) + protowire.SizeBytes(content) }
