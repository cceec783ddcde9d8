package profile

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// The faults of processes. Those of the API are in apiext.
const (
	Kill   apiext.FaultKind = "kill"
	Freeze apiext.FaultKind = "freeze"
	chaos  apiext.FaultKind = "chaos"
)

// The roles that a fault can hit.
const (
	SchedulerRole = "scheduler"
	GeneratorRole = "generator"
	APIRole       = "fakeapi"
	EtcdRole      = "etcd"
	NATSRole      = "nats"
)

var faultRoles = []string{SchedulerRole, GeneratorRole, APIRole, EtcdRole, NATSRole}

// Fault is a mishap that a cell brings about on purpose.
type Fault struct {
	Kind apiext.FaultKind `json:"kind"`
	// At counts from the first measured arrival. For is zero if a killed process stays dead.
	At  metav1.Duration `json:"at"`
	For metav1.Duration `json:"for,omitzero"`

	Resources []string        `json:"resources,omitempty"`
	Delay     metav1.Duration `json:"delay,omitzero"`
	QPS       int             `json:"qps,omitzero"`

	Role string `json:"role,omitempty"`
	// Member counts the role's processes from 0.
	Member int `json:"member,omitzero"`

	// Chaos draws Count kills and freezes among Roles, each lasting up to Longest.
	Count   int             `json:"count,omitzero"`
	Roles   []string        `json:"roles,omitempty"`
	Longest metav1.Duration `json:"longest,omitzero"`
}

// faultKeys are what each kind takes beside kind, at and for.
var faultKeys = map[apiext.FaultKind][]string{
	apiext.Latency:      {"resources", "delay"},
	apiext.Throttle:     {"resources", "qps"},
	apiext.StallWatches: {"resources"},
	apiext.DropWatches:  {"resources"},
	Kill:                {"role", "member"},
	Freeze:              {"role", "member"},
	chaos:               {"count", "roles", "longest"},
}

func (l *loader) faults() {
	list := l.root.Key("faults")
	if !fewEntries(list, len(l.Faults)) {
		return
	}
	kinds := sortedWords(faultKeys)
	for i := range l.Faults {
		at, f := list.Index(i), &l.Faults[i]
		if oneOf(at.Key("kind"), "fault", string(f.Kind), kinds); faultKeys[f.Kind] != nil {
			l.checkFault(at, f)
		}
	}
	l.checkDeaths(list)
}

func (l *loader) checkFault(at yamldoc.Value, f *Fault) {
	const mostQPS = 1_000_000
	own := faultKeys[f.Kind]
	for _, key := range []string{"resources", "delay", "qps", "role", "member", "count", "roles", "longest"} {
		if at.Key(key).Exists() && !slices.Contains(own, key) {
			at.Key(key).Problemf("%s does not have this, only %s: remove it", f.Kind, strings.Join(own, ", "))
		}
	}
	if needs(at.Key("at"), "when it begins, such as 5s after the first measured arrival") && (f.At.Duration < 0 || f.At.Duration >= maxSchedule) {
		at.Key("at").Problemf("%v is out of range: give 0s or more, and less than 24h", f.At.Duration)
	}
	if length := at.Key("for"); (f.Kind != Kill || length.Exists()) && needs(length, "how long it lasts, such as 2s") {
		checkDuration(length, f.For.Duration)
	}
	switch f.Kind {
	case Kill, Freeze:
		if members := l.checkFaultRole(at.Key("role"), f.Role); members > 0 && (f.Member < 0 || f.Member >= members) {
			at.Key("member").Problemf("a cell has no %s %d: give 0 to %d", f.Role, f.Member, members-1)
		}
		return
	case chaos:
		l.checkChaos(at, f)
		return
	case apiext.Latency:
		if needs(at.Key("delay"), "what each write takes longer, such as 50ms") {
			checkDuration(at.Key("delay"), f.Delay.Duration)
		}
	case apiext.Throttle:
		if needs(at.Key("qps"), "how many requests a second get through") {
			within(at.Key("qps"), f.QPS, 1, mostQPS)
		}
	}
	choices := faultResources(f.Kind)
	for i, resource := range f.Resources {
		oneOf(at.Key("resources").Index(i), "resource", resource, choices)
	}
}

func needs(at yamldoc.Value, what string) bool {
	if !at.Exists() {
		at.Problemf("is missing: say %s", what)
	}
	return at.Exists()
}

func faultResources(kind apiext.FaultKind) []string {
	resources := []string{"pods", "nodes", "events", "leases", "namespaces"}
	if kind == apiext.Latency || kind == apiext.Throttle {
		resources = append(resources, "pods/binding", "pods/status", "pods/eviction")
	}
	for _, served := range slices.Concat(apikinds.Supporting, apikinds.Workloads) {
		resources = append(resources, served.Plural)
	}
	slices.Sort(resources)
	return slices.Compact(resources)
}

// members is how many processes the role has in a cell with that many workers.
func (p *Profile) members(role string, workers int) int {
	switch role {
	case SchedulerRole:
		return workers
	case GeneratorRole:
		return p.Load.Generators
	}
	return 1
}

// fewestMembers is how many processes the role has in every cell.
func (l *loader) fewestMembers(role string) int {
	workers := 1
	if len(l.Sweep.Workers) > 0 {
		workers = max(1, slices.Min(l.Sweep.Workers))
	}
	return l.members(role, workers)
}

func (l *loader) checkFaultRole(at yamldoc.Value, role string) (members int) {
	if oneOf(at, "role", role, faultRoles); !slices.Contains(faultRoles, role) {
		return 0
	}
	if members = l.fewestMembers(role); members == 0 {
		at.Problemf("there is no generator process, as the coordinator publishes the pods: set load.generators or --generators")
	}
	return members
}

// checkDeaths lets a process stay dead only if another takes over.
func (l *loader) checkDeaths(list yamldoc.Value) {
	dead := map[int]time.Duration{}
	for i, f := range l.Faults {
		length := list.Index(i).Key("for")
		if f.Kind != Kill || length.Exists() {
			continue
		}
		if _, again := dead[f.Member]; f.Role != SchedulerRole || again || len(dead)+1 >= l.fewestMembers(f.Role) {
			length.Problemf("is missing: say when it restarts, as only a worker can stay dead, once, and while another lives")
			continue
		}
		dead[f.Member] = f.At.Duration
	}
	for i, f := range l.Faults {
		death, dies := dead[f.Member]
		switch {
		case f.Kind == chaos && len(dead) > 0 && slices.Contains(f.Roles, SchedulerRole):
			list.Index(i).Problemf("this may draw a worker that stays dead: leave scheduler out of its roles, or give that kill a length")
		case f.Role == SchedulerRole && dies && f.For.Duration > 0 && f.At.Duration >= death:
			list.Index(i).Problemf("scheduler %d is dead from %v on: choose another member, or give that kill a length", f.Member, death)
		}
	}
}
