package moving

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// books is a Deployment of two available pods, one on each of two nodes. Each change comes a second after the last.
type books struct {
	*deployment
	now    time.Duration
	a, b   *node
	first  *pod
	second *pod
}

func newBooks() *books {
	b := &books{deployment: newDeployment(profile.Deployment{}), a: &node{}, b: &node{}}
	b.scale(2, 0)
	b.first, b.second = b.create(), b.create()
	b.set(b.first, standing{node: b.a, ready: true})
	b.set(b.second, standing{node: b.b, ready: true})
	return b
}

func (b *books) set(p *pod, next standing) {
	before := p.standing
	b.now, p.standing = b.now+time.Second, next
	b.follow(p, before, b.now)
}

func (b *books) create() *pod {
	p := &pod{standing: standing{going: true}}
	b.set(p, standing{})
	return p
}

func (b *books) evict(p *pod) { b.set(p, standing{node: p.node, going: true}) }

func (b *books) fail(p *pod, failed bool) {
	b.now, p.node.failed = b.now+time.Second, failed
	b.review(p, b.now)
}

func TestLossesAreFollowedToTheirEnd(t *testing.T) {
	const unknown = -1
	for name, c := range map[string]struct {
		tell                   func(*books)
		want                   result.Rescheduling
		boundAfter, readyAfter float64
	}{
		"the clock starts at the failure, not at the eviction": {func(b *books) {
			b.fail(b.first, true)
			b.evict(b.first)
			next := b.create()
			b.set(next, standing{node: b.b})
			b.set(next, standing{node: b.b, ready: true})
		}, result.Rescheduling{Lost: 1, Replaced: 1}, 3, 4},
		"a replacement that is lost before it is ready is no second loss": {func(b *books) {
			b.evict(b.first)
			next := b.create()
			b.set(next, standing{node: b.a})
			b.evict(next)
			b.set(b.create(), standing{node: b.b, ready: true})
		}, result.Rescheduling{Lost: 1, Replaced: 1}, 5, 5},
		"a binding to a failed node replaces nothing": {func(b *books) {
			b.fail(b.first, true)
			b.evict(b.first)
			b.set(b.create(), standing{node: b.a, ready: true})
		}, result.Rescheduling{Lost: 1, NeverReplaced: 1}, result.Never, result.Never},
		"a node that returns in time": {func(b *books) {
			b.fail(b.first, true)
			b.fail(b.first, false)
		}, result.Rescheduling{Lost: 1, Recovered: 1}, unknown, unknown},
		"a scale-down before the replacement": {func(b *books) {
			b.evict(b.first)
			b.scale(0, b.now)
			b.evict(b.second)
		}, result.Rescheduling{Lost: 1, Recovered: 1}, unknown, unknown},
	} {
		b := newBooks()
		c.tell(b)
		got := *rescheduling(b.losses)
		seconds := func(l *result.Latency) float64 {
			switch {
			case l == nil:
				return unknown
			case l.Max == result.Never:
				return result.Never
			}
			return float64(int(l.Max+500) / 1000)
		}
		bound, ready := seconds(got.BoundMs), seconds(got.ReadyMs)
		if got.BoundMs, got.ReadyMs = nil, nil; got != c.want || bound != c.boundAfter || ready != c.readyAfter {
			t.Errorf("%s: got %+v, bound after %v s and ready after %v s", name, got, bound, ready)
		}
	}
}

func TestAScaleUpIsNoOutage(t *testing.T) {
	b := newBooks()
	origin := b.now
	b.scale(3, b.now)
	b.set(b.create(), standing{node: b.b, ready: true})
	b.fail(b.first, true)
	if a := b.availability(origin, 10*time.Second); a.Lowest != (result.Replicas{At: 3, Available: 2, Wanted: 3}) || a.ShortSeconds != 7 {
		t.Errorf("got %+v", a)
	}
}

func TestThinningKeepsTheWorstAndTheLast(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var all series[int]
		var at time.Duration
		for range 1 + random.IntN(5000) {
			all.add(at, random.IntN(100_000))
			at += time.Duration(random.IntN(1e7))
		}
		thin := all.thinned(at, func(a, b int) bool { return a < b })
		least := func(s series[int]) int {
			return slices.MinFunc(s, func(a, b sample[int]) int { return a.value - b.value }).value
		}
		if len(thin) > 2*201+1 || least(thin) != least(all) || thin[0] != all[0] || thin[len(thin)-1].value != all[len(all)-1].value {
			t.Fatalf("%d samples became %d: %v", len(all), len(thin), thin)
		}
	}
}

func TestNewNodesTakeTheLowestFreeNumberOfTheirZone(t *testing.T) {
	p := &pool{
		Pool: &profile.Pool{Name: "p", Nodes: 3, Zones: []string{"a", "b", "c"}}, size: 3,
		taken: map[int]bool{}, cursors: map[string]int{}, numbers: map[string]int{},
	}
	var got []int
	for _, zone := range []string{"c", "c", "", "", "", "c", "elsewhere"} {
		got = append(got, p.free(zone))
		p.taken[got[len(got)-1]] = true
	}
	if want := []int{5, 8, 3, 4, 6, 11, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
