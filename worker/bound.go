package worker

import (
	"cmp"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/protofield"
)

// maxShared bounds each cache. Emptying one only costs some decoding.
const maxShared = 1024

var (
	podStatus = protofield.In[corev1.Pod]("status")

	specNode      = protofield.PodNode[1]
	metaNamespace = protofield.Namespace[1]
	metaLabels    = protofield.Labels[1]
	metaDeletion  = protofield.Deletion[1]
)

// boundPod is what the engine needs of a bound pod. Every worker of a team
// reads every one, so replicas share their decoded parts.
type boundPod struct {
	uid        types.UID
	name, node string
	meta       *metav1.ObjectMeta
	spec       *corev1.PodSpec
	status     *corev1.PodStatus
}

func (b *boundPod) copyTo(pod *corev1.Pod) {
	pod.ObjectMeta, pod.Spec, pod.Status = *b.meta, *b.spec, *b.status
	pod.UID, pod.Name, pod.Spec.NodeName = b.uid, b.name, b.node
}

type boundDecoder struct {
	metas    map[string]*metav1.ObjectMeta
	specs    map[string]*corev1.PodSpec
	statuses map[string]*corev1.PodStatus
	buffer   []byte
}

func (d *boundDecoder) decode(object, node []byte) (boundPod, error) {
	pod := boundPod{uid: types.UID(protofield.UID.Bytes(object)), name: string(protofield.Name.Bytes(object)), node: string(node)}
	var metaErr, specErr, statusErr error
	pod.meta, metaErr = decodeOnce(&d.metas, d.fields(protofield.Metadata.Bytes(object), func(n protowire.Number) bool {
		return n == metaNamespace || n == metaLabels || n == metaDeletion
	}))
	pod.spec, specErr = decodeOnce(&d.specs, d.fields(protofield.PodSpec.Bytes(object), func(n protowire.Number) bool { return n != specNode }))
	pod.status, statusErr = decodeOnce(&d.statuses, podStatus.Bytes(object))
	return pod, cmp.Or(metaErr, specErr, statusErr)
}

type message[T any] interface {
	*T
	Unmarshal([]byte) error
}

// decodeOnce returns the same value for the same bytes.
func decodeOnce[T any, M message[T]](known *map[string]*T, data []byte) (*T, error) {
	if value := (*known)[string(data)]; value != nil {
		return value, nil
	}
	value := new(T)
	if err := M(value).Unmarshal(data); err != nil {
		return nil, err
	}
	if *known == nil || len(*known) >= maxShared {
		*known = map[string]*T{}
	}
	(*known)[string(data)] = value
	return value, nil
}

// fields returns the wanted fields of a message, valid until the next call.
func (d *boundDecoder) fields(message []byte, wanted func(protowire.Number) bool) []byte {
	d.buffer = d.buffer[:0]
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 { // for Unmarshal to refuse
			return message
		}
		if wanted(number) {
			d.buffer = append(d.buffer, message[:size]...)
		}
		message = message[size:]
	}
	return d.buffer
}
