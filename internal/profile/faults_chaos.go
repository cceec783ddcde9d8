package profile

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

func (l *loader) checkChaos(at yamldoc.Value, f *Fault) {
	if needs(at.Key("count"), "how many kills and freezes to draw") {
		within(at.Key("count"), f.Count, 1, maxEntries)
	}
	orDefault(at.Key("longest"), &f.Longest.Duration, time.Second/2)
	checkDuration(at.Key("longest"), f.Longest.Duration)
	roles := at.Key("roles")
	if !roles.Exists() {
		f.Roles = slices.DeleteFunc(slices.Clone(faultRoles), func(role string) bool { return l.fewestMembers(role) == 0 })
		return
	}
	if someEntries(roles, len(f.Roles), SchedulerRole) {
		seen := map[string]bool{}
		for i, role := range f.Roles {
			l.checkFaultRole(roles.Index(i), role)
			checkUnique(roles.Index(i), role, seen, "name each role once")
		}
	}
}

// FaultsOf lists a cell's faults by time, with chaos drawn. The settings of
// one repeat draw the same times and roles, and each repeat draws anew.
func (p *Profile) FaultsOf(cell sweep.Point) []Fault {
	random := rand.New(rand.NewPCG(p.Seed, uint64(cell.Repeat)))
	var faults []Fault
	for _, f := range p.Faults {
		if f.Kind == chaos {
			faults = append(faults, p.drawChaos(f, cell.Workers, random)...)
		} else {
			faults = append(faults, f)
		}
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.At.Duration, b.At.Duration) })
	return faults
}

// drawChaos deals from a deck with a kill and a freeze for each role, so that even a short run has them all.
func (p *Profile) drawChaos(entry Fault, workers int, random *rand.Rand) []Fault {
	var deck []Fault
	faults := make([]Fault, entry.Count)
	for i := range faults {
		if len(deck) == 0 {
			for _, role := range entry.Roles {
				deck = append(deck, Fault{Kind: Kill, Role: role}, Fault{Kind: Freeze, Role: role})
			}
			random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		f := &faults[i]
		*f, deck = deck[0], deck[1:]
		f.Member = int(random.Float64() * float64(p.members(f.Role, workers)))
		f.At.Duration = entry.At.Duration + time.Duration((float64(i)+random.Float64())/float64(entry.Count)*float64(entry.For.Duration))
		f.For.Duration = entry.Longest.Duration - time.Duration(0.9*random.Float64()*float64(entry.Longest.Duration))
	}
	return faults
}
