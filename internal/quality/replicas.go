package quality

import (
	"hash/maphash"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

// maxReplicas bounds the cache. Emptying it only costs some decoding.
const maxReplicas = 1 << 14

// replicas decodes one of each kind of bound pod.
type replicas struct {
	hash  maphash.Hash
	known map[uint64]cluster.Pod
}

// digest covers what a bound pod means to the others, so it is the same for replicas and survives a kubelet's report.
func (r *replicas) digest(pod []byte) uint64 {
	r.hash.Reset()
	r.hashFields(protofield.Metadata.Bytes(pod), func(n protowire.Number) bool {
		return n == protofield.Namespace[1] || n == protofield.Labels[1] || n == protofield.Deletion[1]
	})
	r.hashFields(protofield.PodSpec.Bytes(pod), func(n protowire.Number) bool { return n != protofield.PodNode[1] })
	return r.hash.Sum64()
}

func (r *replicas) hashFields(message []byte, wanted func(protowire.Number) bool) {
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 { // a digest of its own, for Unmarshal to refuse
			_, _ = r.hash.Write(message)
			return
		}
		if wanted(number) {
			_, _ = r.hash.Write(message[:size])
		}
		message = message[size:]
	}
}

// podOf returns an unplaced record, without its Object.
func (r *replicas) podOf(c *cluster.Cluster, change journal.Change, digest uint64) (*cluster.Pod, error) {
	if pod, known := r.known[digest]; known {
		_, _, pod.Name = change.Key.Split()
		pod.UID = types.UID(protofield.UID.Bytes(change.Object))
		return &pod, nil
	}
	pod, err := decodePod(c, change.Object)
	if err != nil {
		return nil, err
	}
	if r.known == nil || len(r.known) >= maxReplicas {
		r.known = map[uint64]cluster.Pod{}
	}
	pod.Object = nil
	r.known[digest] = *pod
	return pod, nil
}

func decodePod(c *cluster.Cluster, data []byte) (*cluster.Pod, error) {
	var object corev1.Pod
	if err := object.Unmarshal(data); err != nil {
		return nil, err
	}
	return c.NewPod(&object), nil
}
