package moving

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/protofield"
)

const daemonSetKind = "DaemonSet"

var (
	ownerKind       = protofield.In[metav1.OwnerReference]("kind")
	conditionType   = protofield.In[corev1.PodCondition]("type")
	conditionStatus = protofield.In[corev1.PodCondition]("status")
	conditionReason = protofield.In[corev1.PodCondition]("reason")
)

// standing is all of a pod's state that the figures and the steps depend on.
type standing struct {
	// node is nil while it is unbound.
	node *node
	// attempted says that it was found unschedulable, or is gated.
	started, ready, attempted, nominated bool
	// going says that it is terminating, has ended or is gone.
	going, ended bool
}

func (s standing) waits() bool { return s.node == nil && !s.going }

func (s standing) cutOff() bool { return s.node != nil && s.node.down() }

type pod struct {
	objectName
	standing
	uid     string
	group   *group
	created time.Duration
	// tolerates is how long it stays on an unreachable node.
	tolerates time.Duration
	// stays says that drains leave it, and evicted that the stage has asked for its eviction.
	stays, evicted bool
	// stored is nil unless there are controllers.
	stored *stored

	// These are for a Deployment's pod. loss is the one that it suffered, or is to make good.
	available bool
	loss      *loss
}

func (s *Stage) seePod(change watch.EventType, object []byte) {
	name := nameOf(object)
	p := s.pods[name]
	switch {
	case change == watch.Deleted && p == nil:
	case change == watch.Deleted:
		s.forget(p)
	default:
		next := s.standingOf(object)
		if p == nil {
			p = s.meet(name, object)
		}
		if len(s.controllers) > 0 {
			p.stored = store(object)
		}
		s.move(p, next)
	}
}

// relistPods takes the pods that left in the gap before the new ones, which may be their replacements.
func (s *Stage) relistPods(listed [][]byte) {
	var newcomers [][]byte
	kept := map[*pod]bool{}
	for _, object := range listed {
		if p := s.pods[nameOf(object)]; p != nil && p.uid == string(protofield.UID.Bytes(object)) {
			kept[p] = true
			s.seePod(watch.Modified, object)
		} else {
			newcomers = append(newcomers, object)
		}
	}
	for _, p := range s.pods {
		if !kept[p] {
			s.forget(p)
		}
	}
	for _, object := range newcomers {
		s.seePod(watch.Added, object)
	}
}

// meet returns a pod that counts for nothing until it is moved.
func (s *Stage) meet(name objectName, object []byte) *pod {
	deployment, _ := protofield.Labels.Lookup(object, profile.DeploymentLabel)
	p := &pod{
		objectName: name, standing: standing{going: true}, uid: string(protofield.UID.Bytes(object)),
		group: s.groupOf(name, string(deployment)), created: s.clock(), tolerates: toleratedOutage(object),
	}
	_, mirrors := protofield.Annotations.Lookup(object, corev1.MirrorPodAnnotationKey)
	p.stays = mirrors || p.group.perNode
	for owner := range protofield.Owners.Each(object) {
		p.stays = p.stays || string(ownerKind.Bytes(owner)) == daemonSetKind
	}
	p.group.unseen--
	s.pods[name] = p
	return p
}

func (s *Stage) forget(p *pod) {
	s.move(p, standing{node: p.node, going: true, ended: true})
	if p.node != nil {
		delete(p.node.pods, p)
	}
	delete(s.pods, p.objectName)
	s.changes++
}

func (s *Stage) standingOf(object []byte) (st standing) {
	phase := corev1.PodPhase(protofield.PodPhase.Bytes(object))
	st.ended = phase == corev1.PodSucceeded || phase == corev1.PodFailed
	st.started = phase == corev1.PodRunning
	st.going = st.ended || protofield.Deletion.Bytes(object) != nil
	if name := protofield.PodNode.Bytes(object); len(name) > 0 {
		st.node, st.ready = s.node(string(name)), s.profile.Kubelets == nil
	} else {
		st.nominated = len(protofield.PodNomination.Bytes(object)) > 0
	}
	for condition := range protofield.PodConditions.Each(object) {
		switch corev1.PodConditionType(conditionType.Bytes(condition)) {
		case corev1.PodReady:
			st.ready = string(conditionStatus.Bytes(condition)) == string(corev1.ConditionTrue)
		case corev1.PodScheduled:
			st.attempted = slices.Contains([]string{corev1.PodReasonUnschedulable, corev1.PodReasonSchedulingGated}, string(conditionReason.Bytes(condition)))
		}
	}
	return st
}

func (s *Stage) move(p *pod, next standing) {
	before, now := p.standing, s.clock()
	if before == next {
		return
	}
	p.standing = next
	s.changes++
	if before.node == nil && next.node != nil {
		next.node.pods[p] = struct{}{}
	}
	p.group.untried += oneIf(next.waits() && !next.attempted) - oneIf(before.waits() && !before.attempted)
	if change := oneIf(next.waits()) - oneIf(before.waits()); change != 0 {
		p.group.unbound += change
		s.pending += change
		s.notePending(now)
	}
	if before.waits() && !next.waits() && s.begun() {
		s.noteWait(p, now)
		s.otherPods += oneIf(next.node != nil && !p.group.storm)
	}
	d := p.group.deployment
	switch {
	case d != nil:
		d.follow(p, before, now)
	case !before.going && next.going && !p.stays && (p.evicted || next.cutOff()) && s.begun():
		s.unreplaced++
	}
}
