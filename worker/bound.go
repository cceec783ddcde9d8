package worker

import (
	"cmp"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/protofield"
)

// maxSpecs bounds the cache. Emptying it only costs some decoding.
const maxSpecs = 1024

var (
	podStatus = protofield.In[corev1.Pod]("status")

	specNode     = protofield.In[corev1.PodSpec]("nodeName")[0]
	metaLabels   = protofield.In[metav1.ObjectMeta]("labels")[0]
	metaDeletion = protofield.In[metav1.ObjectMeta]("deletionTimestamp")[0]
)

// boundDecoder reads what the engine needs of a bound pod. Every worker of a
// team reads every one, so replicas share one decoded spec.
type boundDecoder struct {
	specs  map[string]*corev1.PodSpec // by their protobuf, without the node
	buffer []byte
}

func (d *boundDecoder) decode(object []byte) (*corev1.Pod, error) {
	key := d.fields(protofield.PodSpec.Bytes(object), func(n protowire.Number) bool { return n != specNode })
	spec := d.specs[string(key)]
	if spec == nil {
		spec = &corev1.PodSpec{}
		if err := spec.Unmarshal(key); err != nil {
			return nil, err
		}
		if d.specs == nil || len(d.specs) >= maxSpecs {
			d.specs = map[string]*corev1.PodSpec{}
		}
		d.specs[string(key)] = spec
	}
	pod := &corev1.Pod{Spec: *spec}
	pod.Spec.NodeName, pod.UID = string(protofield.PodNode.Bytes(object)), types.UID(protofield.UID.Bytes(object))
	pod.Namespace, pod.Name = string(protofield.Namespace.Bytes(object)), string(protofield.Name.Bytes(object))
	meta := d.fields(protofield.Metadata.Bytes(object), func(n protowire.Number) bool { return n == metaLabels || n == metaDeletion })
	return pod, cmp.Or(pod.ObjectMeta.Unmarshal(meta), pod.Status.Unmarshal(podStatus.Bytes(object)))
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
