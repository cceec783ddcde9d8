package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// Need is what a run asks of agents.
type Need struct {
	Counts map[Role]int
	// Binary says that the first scheduler agent must have a kube-scheduler.
	Binary  bool
	Version string
	Wait    time.Duration
}

// Crew is the agents that a run holds.
type Crew map[Role][]*Remote

// All lists them by role.
func (c Crew) All() []*Remote { return slices.Concat(c[Generator], c[Scheduler], c[FakeAPI]) }

// Release frees them.
func (c Crew) Release() {
	var all sync.WaitGroup
	for _, r := range c.All() {
		all.Go(r.Release)
	}
	all.Wait()
}

// Recruit calls for agents until enough are free, and claims them. It holds
// none while it waits, so that two runs cannot keep each other waiting.
func Recruit(outer context.Context, conn *nats.Conn, need Need) (Crew, error) {
	ctx, cancel := context.WithTimeout(outer, need.Wait)
	defer cancel()
	for {
		offers, err := call(conn)
		if err != nil {
			return nil, fmt.Errorf("call for agents: %w", err)
		}
		chosen, err := need.choose(offers)
		if err == nil {
			var crew Crew
			if crew, err = claimAll(outer, conn, chosen); err == nil {
				return crew, nil
			}
		}
		if ctx.Err() != nil {
			return nil, fmt.Errorf("too few agents after %v (--agent-wait): %w", need.Wait, err)
		}
	}
}

// call returns the offers that come within a moment.
func call(conn *nats.Conn) (offers []Offer, err error) {
	const moment = 500 * time.Millisecond
	inbox, answers := conn.NewInbox(), make(chan *nats.Msg, 4096)
	subscription, err := conn.ChanSubscribe(inbox, answers)
	if err != nil {
		return nil, err
	}
	err = conn.PublishRequest(callSubject, inbox, nil)
	time.Sleep(moment)
	for range len(answers) {
		var offer Offer
		if json.Unmarshal((<-answers).Data, &offer) == nil {
			offers = append(offers, offer)
		}
	}
	return offers, errors.Join(err, subscription.Unsubscribe())
}

func (n Need) choose(offers []Offer) (chosen []Offer, err error) {
	var problems []error
	for _, role := range Roles {
		var free []Offer
		passedOver := map[string]int{}
		for _, offer := range offers {
			switch {
			case offer.Role != role:
			case offer.Version != n.Version:
				passedOver[fmt.Sprintf("refused for running Podstorm %s, not %s", offer.Version, n.Version)]++
			case offer.Busy:
				passedOver["busy with another run"]++
			case offer.Binary != nil:
				free = slices.Insert(free, 0, offer)
			default:
				free = append(free, offer)
			}
		}
		switch want := n.Counts[role]; {
		case len(free) < want:
			var text strings.Builder
			for _, why := range slices.Sorted(maps.Keys(passedOver)) {
				fmt.Fprintf(&text, ", %d %s", passedOver[why], why)
			}
			problems = append(problems, fmt.Errorf("%d of %d %s agents joined%s: start more with loadgen agent --role %s", len(free), want, role, &text, role))
		case role == Scheduler && n.Binary && free[0].Binary == nil:
			problems = append(problems, errors.New("no scheduler agent has a kube-scheduler: start one with --scheduler-binary"))
		default:
			chosen = append(chosen, free[:want]...)
		}
	}
	return chosen, errors.Join(problems...)
}

func claimAll(ctx context.Context, conn *nats.Conn, offers []Offer) (Crew, error) {
	run, crew := strings.ToLower(rand.Text()[:12]), Crew{}
	for _, offer := range offers {
		r, err := claim(ctx, conn, run, offer)
		if err != nil {
			crew.Release()
			return nil, fmt.Errorf("the %s agent %s answered the call, and then vanished or joined another run", offer.Role, offer.Name)
		}
		crew[offer.Role] = append(crew[offer.Role], r)
	}
	return crew, nil
}
