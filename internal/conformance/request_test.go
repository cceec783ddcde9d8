package conformance

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

var protobufCodec = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

func (p *player) send(ctx context.Context, s *step) (source, error) {
	body, err := encode(s, p.expand(s.body))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, s.verb, p.host+p.expand(s.rest), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	switch {
	case s.protobuf:
		request.Header.Set("Content-Type", runtime.ContentTypeProtobuf)
		request.Header.Set("Accept", runtime.ContentTypeProtobuf)
	case s.verb == http.MethodPatch:
		request.Header.Set("Content-Type", "application/merge-patch+json")
	default:
		request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	}
	for name := range s.header {
		request.Header.Set(name, p.expand(s.header.Get(name)))
	}
	got, err := p.client.Do(request) //nolint:bodyclose // The topic's context ends it.
	if err != nil {
		return nil, err
	}
	return response{got, bufio.NewReader(got.Body)}, nil
}

func encode(s *step, body string) ([]byte, error) {
	if s.verbatim || body == "" {
		return []byte(body), nil
	}
	data, err := yaml.YAMLToJSON([]byte(body))
	if err != nil || !s.protobuf {
		return data, err
	}
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(data, nil, nil)
	if err != nil {
		return nil, err
	}
	return runtime.Encode(protobufCodec, object)
}

type response struct {
	*http.Response
	body *bufio.Reader
}

func (r response) read(parts int) (got answer, err error) {
	got.code = r.StatusCode
	for _, name := range []string{"Content-Type", "Retry-After", "Warning"} {
		for _, value := range r.Header.Values(name) {
			got.notes = append(got.notes, name+": "+value)
		}
	}
	got.parts, err = readParts(parts, r.next)
	return got, err
}

func readParts(count int, next func() (string, error)) (parts []string, _ error) {
	for count == 0 || len(parts) < count {
		part, err := next()
		if part != "" {
			parts = append(parts, strings.TrimSuffix(part, "\n"))
		}
		if count == 0 && errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return parts, err
		}
	}
	return parts, nil
}

// next returns the body or a watch's next event, with protobuf turned into JSON.
func (r response) next() (string, error) {
	mediaType := r.Header.Get("Content-Type")
	switch {
	case mediaType == runtime.ContentTypeProtobuf+";stream=watch":
		return r.nextFrame()
	case r.Request.URL.Query().Has("watch"):
		return r.body.ReadString('\n')
	}
	data, err := io.ReadAll(r.body)
	if err == nil && mediaType == runtime.ContentTypeProtobuf {
		data, err = toJSON(data)
	}
	if err == nil {
		err = io.EOF
	}
	return string(data), err
}

func (r response) nextFrame() (string, error) {
	var size uint32
	if err := binary.Read(r.body, binary.BigEndian, &size); err != nil {
		return "", err
	}
	var event metav1.WatchEvent
	frame := make([]byte, size)
	_, err := io.ReadFull(r.body, frame)
	if err = errors.Join(err, event.Unmarshal(frame)); err != nil {
		return "", err
	}
	if event.Object.Raw, err = toJSON(event.Object.Raw); err != nil {
		return "", err
	}
	text, err := json.Marshal(event)
	return string(text), err
}

func toJSON(data []byte) ([]byte, error) {
	object, kind, err := protobufCodec.Decode(data, nil, nil)
	if err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(*kind)
	return json.Marshal(object)
}
