package workloads

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

const (
	// podsPerPass bounds an owner's writes. Their arrival in the feed calls for the next pass.
	podsPerPass = 500
	// mostPods is what Kubernetes supports in a whole cluster.
	mostPods = 150_000
)

var errTooManyPods = fmt.Errorf("fakeapi gives one workload at most %d pods: ask for fewer", mostPods)

func podFrom(owner metav1.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	own := template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: owner.GetName() + "-", Labels: own.Labels, Annotations: own.Annotations, Finalizers: own.Finalizers},
		Spec:       own.Spec,
	}
}

// create makes up to count pods, unless the brood is backing off. A run of refusals gets one event.
func (k *keeper) create(owner metav1.Object, count int, now time.Time, newPod func(i int) *corev1.Pod) (groups [][]registry.Write) {
	b, key := k.broodOf(owner.GetUID()), keyspace.Key(k.ownerFeed.Resource(), owner.GetNamespace(), owner.GetName())
	if b.holds(owner.GetGeneration(), now) && count > 0 {
		k.AddAt(key, b.until)
		return nil
	}
	for i := range min(count, podsPerPass) {
		err := errTooManyPods
		if len(b.active)+count <= mostPods {
			pod := newPod(i)
			if err = stored.AdmitDependent(k.registry, pod, owner, k.kind); err == nil {
				groups = append(groups, []registry.Write{{Object: pod}})
				continue
			}
		}
		b.strike(now)
		k.AddAt(key, b.until)
		if b.refusal == "" {
			groups = append(groups, stored.Warning(k.registry, owner, k.kind, "FailedCreate", "Error creating: "+err.Error())...)
		}
		b.refusal = err.Error()
		return groups
	}
	b.refusal = ""
	return groups
}

// deleteAll deletes as many as fit in a pass. If edit is not nil, it changes each pod first.
func deleteAll(doomed []*member, edit func(*corev1.Pod)) (groups [][]registry.Write, err error) {
	for _, m := range doomed[:min(len(doomed), podsPerPass)] {
		pod, err := m.decode()
		if err != nil {
			return nil, err
		}
		if edit != nil {
			edit(pod)
		}
		groups = append(groups, []registry.Write{{Object: pod, Delete: true}})
	}
	return groups, nil
}

// leastMissed picks count pods to delete. Crowding is by the brood's own pods, and falls with each that is picked.
func (b *brood) leastMissed(count int) []*member {
	if count <= 0 {
		return nil
	}
	if count >= len(b.active) {
		return slices.Collect(maps.Values(b.active))
	}
	type ranked struct {
		*member
		node                 string
		progress, cost, mate int
		created              time.Time
	}
	ranks := make([]ranked, 0, len(b.active))
	for _, m := range b.active {
		cost, _ := protofield.Annotations.Lookup(m.pod, corev1.PodDeletionCost)
		r := ranked{member: m, node: stored.Node(m.pod), progress: b.progressOf(m), created: m.created()}
		if len(cost) > 0 {
			r.cost, _ = strconv.Atoi(string(cost))
		}
		ranks = append(ranks, r)
	}
	order := func(x, y ranked) int {
		return cmp.Or(cmp.Compare(x.progress, y.progress), cmp.Compare(x.cost, y.cost), cmp.Compare(y.mate, x.mate), y.created.Compare(x.created), cmp.Compare(x.key, y.key))
	}
	slices.SortFunc(ranks, order)
	onNode := map[string]int{}
	for i, r := range slices.Backward(ranks) {
		ranks[i].mate = onNode[r.node]
		onNode[r.node]++
	}
	slices.SortFunc(ranks, order)
	picked := make([]*member, count)
	for i := range picked {
		picked[i] = ranks[i].member
	}
	return picked
}

func (b *brood) progressOf(m *member) int {
	const unbound, pending, running, ready, available = 0, 1, 2, 3, 4
	switch {
	case m.ready && b.warming[m.key] == nil:
		return available
	case m.ready:
		return ready
	case m.phase == corev1.PodRunning:
		return running
	case stored.Node(m.pod) != "":
		return pending
	}
	return unbound
}

// hashOf gives another name to the same template after each collision.
func hashOf(template *corev1.PodTemplateSpec, collisions *int32) (string, error) {
	data, err := template.Marshal()
	hash := fnv.New32a()
	_, _ = hash.Write(strconv.AppendInt(data, int64(ptr.Deref(collisions, 0)), 10))
	return rand.SafeEncodeString(strconv.FormatUint(uint64(hash.Sum32()), 10)), err
}
