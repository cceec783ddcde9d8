package storm

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiext"
)

const (
	retryDelay = 250 * time.Millisecond
	// A commit waits for as long as etcd is away, so silence is all there is to report.
	reportStallAfter = 2 * time.Second
	// maxGroupObjects keeps a backlog of creates from holding up bindings for long.
	maxGroupObjects = 500
)

type delivery struct {
	jetstream.Msg
	received time.Time
}

// group is the messages of one storm that are created together.
type group struct {
	storm    string
	messages []jetstream.Msg
	arrivals []fakeapi.Arrival
	// settle says that the group builds the cluster, which must be ready for the pods
	// that follow. Unbound pods are the load, and wait for no controller.
	settle bool
}

// createWaiting takes along all that arrived during the last commit.
func (s *Stream) createWaiting(ctx context.Context, server *fakeapi.Server, next delivery, deliveries <-chan delivery) {
	var g group
	for {
		storm := next.Subject()[strings.LastIndexByte(next.Subject(), '.')+1:]
		if storm != g.storm {
			s.create(ctx, server, g)
			g = group{storm: storm}
		}
		s.add(&g, next)
		if len(deliveries) == 0 || len(g.arrivals) >= maxGroupObjects {
			s.create(ctx, server, g)
			return
		}
		next = <-deliveries
	}
}

func (s *Stream) add(g *group, d delivery) {
	arrivals, err := decodeMessage(d.Data())
	if err != nil {
		s.notify(Notice{Message: fmt.Sprintf("a message of storm %s cannot be read: %v", g.storm, err), Final: true})
		_ = d.Term()
		return
	}
	stamps := apiext.Stamps{Received: d.received.UnixMicro()}.String()
	for _, arrival := range arrivals {
		if pod, ok := arrival.Object.(*corev1.Pod); ok && pod.Spec.NodeName == "" {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, apiext.StampsAnnotation, stamps)
		} else {
			g.settle = true
		}
	}
	g.messages, g.arrivals = append(g.messages, d.Msg), append(g.arrivals, arrivals...)
}

// create answers NATS after the commit, and after settling. A lost answer only brings the message again.
func (s *Stream) create(ctx context.Context, server *fakeapi.Server, g group) {
	if len(g.messages) == 0 {
		return
	}
	stall := s.reportStall("etcd has left a write unanswered")
	refusals, err := server.CreateOnce(ctx, g.storm, g.arrivals)
	stall.Stop()
	if err == nil && g.settle {
		stall = s.reportStall("fakeapi's controllers have been catching up, or waiting for etcd,")
		err = server.Settle(ctx)
		stall.Stop()
	}
	if err != nil {
		if ctx.Err() == nil {
			s.notify(Notice{Message: err.Error()})
		}
		for _, msg := range g.messages {
			_ = msg.NakWithDelay(retryDelay)
		}
		return
	}
	for i, refusal := range refusals {
		if refusal != nil {
			s.notify(Notice{Message: fmt.Sprintf("storm %s, slot %d: %v", g.storm, g.arrivals[i].Slot, refusal), Final: true})
		}
	}
	for _, msg := range g.messages {
		_ = msg.Ack()
	}
}

func (s *Stream) reportStall(what string) *time.Timer {
	return time.AfterFunc(reportStallAfter, func() {
		s.notify(Notice{Message: fmt.Sprintf("%s for %v", what, reportStallAfter)})
	})
}
