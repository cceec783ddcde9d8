package engine

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Binding is the decision to put a pod on a node, on its way to the API
// server. Its fields are read-only, and its methods are safe on any goroutine.
type Binding struct {
	Pod  *corev1.Pod
	Node string

	Queued               time.Time // when the scheduler first saw the pod ready
	CycleStart, CycleEnd time.Time // CycleEnd is set after Permit
	Examined             int       // feasible nodes kept plus nodes rejected, in this attempt
	Attempts             int

	owner   *pendingPod
	mailbox *mailbox

	// The rest belongs to the Scheduler's goroutine.
	assumed    *cluster.Pod
	wasNominee bool // so it held the room before it was assumed
	phase      phase
	waits      []permitWait
	helped     pluginSet // those for which a helpful event came while it was held
}

type phase uint8

const (
	deciding  phase = iota // in its scheduling cycle
	waiting                // on Permit plugins
	preparing              // with PreBind and Bind plugins
	sent
	abandoned
)

// refusal is a plugin's no to an assumed pod.
type refusal struct {
	point  string
	plugin member
	status *Status
}

// Allow ends the wait that the named Permit plugin asked for.
func (b *Binding) Allow(plugin string) {
	b.mailbox.post(letter{news: allowed, binding: b, refusal: refusal{plugin: member{name: plugin}}})
}

// Reject fails a binding that is still waiting, on behalf of the named Permit plugin.
func (b *Binding) Reject(plugin, reason string) {
	by := member{name: plugin}
	for _, h := range b.owner.framework.permits {
		if h.name == plugin {
			by = h.member
		}
	}
	b.mailbox.post(letter{news: denied, binding: b, refusal: refusal{"Permit", by, Unschedulable(reason)}})
}

// Done reports, once, the outcome of Output.Bind. An error frees the pod's
// room, so it must mean that the pod is certainly not bound to this node.
func (b *Binding) Done(err error) {
	if err != nil {
		b.mailbox.post(letter{news: refused, binding: b, refusal: refusal{"Bind", member{name: "DefaultBinder"}, Error(err)}})
		return
	}
	for _, h := range b.owner.framework.postBinds {
		h.plugin.PostBind(b)
	}
}

type news uint8

const (
	allowed       news = iota // by one Permit plugin
	denied                    // while waiting
	prepared                  // and left for Output.Bind
	boundByPlugin             // so Output.Bind is not needed
	refused                   // by PreBind or Bind
	conflicted                // with another scheduler's binding
	evicted
	notEvicted
)

type letter struct {
	news     news
	binding  *Binding
	refusal  refusal
	eviction *Eviction
}

// mailbox carries news to the Scheduler's goroutine. Posting never blocks, so
// plugins can post from that goroutine too.
type mailbox struct {
	mu      sync.Mutex
	letters []letter
	ready   chan struct{}
}

func (m *mailbox) post(l letter) {
	m.mu.Lock()
	m.letters = append(m.letters, l)
	m.mu.Unlock()
	select {
	case m.ready <- struct{}{}:
	default:
	}
}

func (m *mailbox) collect() []letter {
	m.mu.Lock()
	defer m.mu.Unlock()
	letters := m.letters
	m.letters = nil
	return letters
}
