package audit

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// twins is one story told twice: with a fault that makes exactly one
// violation, and without. Both begin with the node "n".
type twins struct {
	name string
	want kind
	tell func(h *history, faulty bool)
}

func checkTwins(t *testing.T, cases []twins) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			tell := func(faulty bool, off ...string) Report {
				h := newHistory()
				h.unchecked = map[string]Unchecked{corev1.DefaultSchedulerName: {Filters: off}}
				h.addNode("n")
				c.tell(h, faulty)
				return mustCheck(t, h.evidence())
			}
			if report := tell(false); report.Violations != 0 {
				t.Errorf("the clean twin is accused: %v", report.Findings)
			}
			if report := tell(true); report.Violations != 1 || report.Findings[0].kind != c.want {
				t.Errorf("got %v, want one %q", report.Findings, c.want)
			}
			if off, optional := enforcedBy[c.want]; optional {
				if report := tell(true, off...); report.Violations != 0 {
					t.Errorf("without %v: %v", off, report.Findings)
				}
			}
		})
	}
}

// enforcedBy names the plugins without which a kind of finding must not appear.
var enforcedBy = map[kind][]string{
	cordonedNode: {"NodeUnschedulable"}, untoleratedTaint: {"TaintToleration"}, unmatchedSelector: {"NodeAffinity"},
	unmatchedAffinity: {"NodeAffinity"}, portConflict: {"NodePorts"}, overCapacity: {"NodeResourcesFit"},
	diskConflict: {"VolumeRestrictions"}, claimInUse: {"VolumeRestrictions"}, overAttachLimit: {"NodeVolumeLimits"},
	unboundClaim: {"VolumeBinding"}, volumeTakenTwice: {"VolumeBinding"}, unreachableVolume: {"VolumeBinding"},
	wrongVolumeZone: {"VolumeZone"}, brokenSpread: {"PodTopologySpread"}, brokenPodAffinity: {"InterPodAffinity"},
	brokenAntiAffinity: {"InterPodAffinity"}, missingTopology: {"PodTopologySpread", "InterPodAffinity"},
}

func either[T any](faulty bool, wrong, right T) T {
	if faulty {
		return wrong
	}
	return right
}

// inOrder takes two steps, the other way round if faulty.
func inOrder(faulty bool, first, second func()) {
	either(faulty, second, first)()
	either(faulty, first, second)()
}

func mustCheck(t interface{ Fatal(...any) }, evidence Evidence) Report {
	report, err := Check(evidence)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestBrokenRecords(t *testing.T) {
	checkTwins(t, []twins{
		{"missing beginning", versionGap, func(h *history, faulty bool) {
			h.head += either[uint64](faulty, 1, 0)
			h.changes[0].Version = h.head
		}},
		{"a gap may hide what excuses a binding", versionGap, func(h *history, faulty bool) {
			h.editNode("n", holds("cpu", "8"))
			h.schedule("p", "n", asks("cpu", "8"))
			h.editNode("n")
			h.changes = slices.Delete(h.changes, 1, either(faulty, 2, 1))
		}},
		{"repeated change", versionRepeat, func(h *history, faulty bool) {
			h.offer("p")
			h.changes = append(h.changes, h.changes[either(faulty, 1, 2):]...)
		}},
		{"short of the head", wrongEnd, func(h *history, faulty bool) { h.head += either[uint64](faulty, 1, 0) }},
		{"beyond the head", wrongEnd, func(h *history, faulty bool) { h.head -= either[uint64](faulty, 1, 0) }},
		{"update of nothing", impossibleChange, func(h *history, faulty bool) {
			h.write(either(faulty, journal.Updated, journal.Created), keyspace.Key("namespaces", "", "x"), &corev1.Namespace{})
		}},
		{"deletion of nothing", impossibleChange, func(h *history, faulty bool) {
			h.offer("p")
			for range either(faulty, 2, 1) {
				h.deletePod("p")
			}
		}},
		{"unknown operation", impossibleChange, func(h *history, faulty bool) {
			h.write(either(faulty, 9, journal.Updated), nodeKey("n"), h.nodes["n"])
		}},
		{"node created twice", createdTwice, func(h *history, faulty bool) {
			if !faulty {
				h.deleteNode("n")
			}
			h.addNode("n")
		}},
		{"deleted pod brought back", createdTwice, func(h *history, faulty bool) {
			h.offer("p")
			h.deletePod("p")
			h.offer(either(faulty, "p", "q"))
		}},
		{"stored object is stale", storeDiffers, func(h *history, faulty bool) {
			h.schedule("p", "n")
			h.stored[podKey("p")] = h.changes[either(faulty, 1, 2)].Object
		}},
		{"stored object is missing", storeDiffers, func(h *history, faulty bool) {
			delete(h.stored, nodeKey(either(faulty, "n", "other")))
		}},
		{"deleted object is stored", storeDiffers, func(h *history, faulty bool) {
			h.deleteNode("n")
			if faulty {
				h.stored[nodeKey("n")] = h.changes[0].Object
			}
		}},
	})
}

func TestBrokenAccounts(t *testing.T) {
	checkTwins(t, []twins{
		{"lost, not deleted", lostPod, func(h *history, faulty bool) {
			h.schedule("p", "n")
			h.deletePod("p")
			h.offered[either(faulty, "q", "p")] = "n"
		}},
		{"stranger", strangePod, func(h *history, faulty bool) {
			h.place("p", "n")
			h.placed["p"] = !faulty
		}},
		{"moved", boundTwice, func(h *history, faulty bool) {
			h.addNode("m")
			h.schedule("p", "n")
			h.editPod("p", on(either(faulty, "m", "n")))
		}},
		{"unbound again", boundTwice, func(h *history, faulty bool) {
			h.place("p", "n")
			h.editPod("p", on(either(faulty, "", "n")))
		}},
		{"seen elsewhere", watchDiffers, func(h *history, faulty bool) {
			h.schedule("p", "n")
			h.offered["p"] = either(faulty, "m", "n")
		}},
		{"binding not seen", watchDiffers, func(h *history, faulty bool) {
			h.schedule("p", "n")
			h.offered["p"] = either(faulty, "", "n")
		}},
		{"binding seen but not committed", watchDiffers, func(h *history, faulty bool) {
			h.offer("p")
			h.offered["p"] = either(faulty, "n", "")
		}},
	})
}

func TestWhatWasUnderWayAtTheEndIsNoViolation(t *testing.T) {
	h := newHistory()
	h.addNode("n")
	h.schedule("p", "n")
	h.offered["p"], h.offered["on-the-bus"] = "", ""
	evidence := h.evidence()
	if report := mustCheck(t, evidence); report.Violations != 2 {
		t.Errorf("in a whole cell: %v", report.Findings)
	}
	evidence.Unwatched, evidence.CutShort = 1, true
	if report := mustCheck(t, evidence); report.Violations != 0 {
		t.Errorf("in one cut short: %v", report.Findings)
	}
}

func TestAPodCountedTwice(t *testing.T) {
	h := newHistory()
	h.offer("p")
	evidence := h.evidence()
	evidence.Offered = slices.Values(slices.Repeat(slices.Collect(evidence.Offered), 2))
	if report := mustCheck(t, evidence); report.Violations != 1 || report.Findings[0].kind != offeredTwice {
		t.Errorf("got %v", report.Findings)
	}
}

func TestReportCountsAllAndQuotesTheFirstOfEachKind(t *testing.T) {
	h := newHistory()
	h.addNode("n")
	for i := range 20 {
		h.schedule(fmt.Sprint("p", i), "n", asks("cpu", "1500m"))
	}
	h.offered["gone"] = ""
	report := mustCheck(t, h.evidence())
	if report.Violations != 18+1 || len(report.Findings) != findingsPerKind+1 {
		t.Fatalf("got %d violations: %v", report.Violations, report.Findings)
	}
	for i, want := range map[int]string{
		0:               "over capacity: version 8 binds pods/default/p2 to n, but 3 of its 4 cpu is taken and the pod asks for 1500m",
		findingsPerKind: "lost pod: pods/default/gone was offered, but never created",
	} {
		if got := report.Findings[i].String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUnreadableEvidenceIsAnErrorNotAVerdict(t *testing.T) {
	failing := func(yield func(journal.Change, error) bool) { yield(journal.Change{}, errors.New("etcd is away")) }
	garbled := func(key keyspace.ObjectKey) func(*Evidence) {
		return func(e *Evidence) {
			e.History = readable([]journal.Change{{Version: journal.FirstVersion, Op: journal.Created, Key: key, Object: []byte("{}")}})
		}
	}
	for want, spoil := range map[string]func(*Evidence){
		"history: etcd is away":        func(e *Evidence) { e.History = failing },
		"stored objects: etcd is away": func(e *Evidence) { e.Stored = failing },
		"pods/default/p at version 2":  garbled(podKey("p")),
		"nodes//n at version 2":        garbled(nodeKey("n")),
	} {
		evidence := newHistory().evidence()
		spoil(&evidence)
		if _, err := Check(evidence); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheAuditDoesNotImportTheEngine(t *testing.T) {
	const module = "github.com/podstorm/podstorm/"
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(listed), module+"internal/journal") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	for dependency := range strings.FieldsSeq(string(listed)) {
		if strings.HasPrefix(dependency+"/", module+"engine/") {
			t.Errorf("the audit depends on %s", dependency)
		}
	}
}
