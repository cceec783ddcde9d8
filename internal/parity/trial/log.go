package trial

import (
	"bytes"
	"encoding/json"
	"slices"
)

// entry is a line of kube-scheduler's log.
type entry struct {
	Msg, Err, Plugin       string
	Pod, Preemptor, Victim reference
	Node                   reference
	Score                  int64
	EvaluatedNodes         int
}

// reference is logged as an object in some lines and as a name in others.
type reference struct{ Namespace, Name string }

func (r *reference) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &r.Name)
	}
	type plain reference
	return json.Unmarshal(text, (*plain)(r))
}

const (
	exiting        = "command failed"
	attempting     = "Attempting to schedule pod"
	heldAtGate     = "Status after running PreEnqueue plugin"
	scored         = "Plugin scored node for pod"
	totalled       = "Calculated node's final score for pod"
	binding        = "Attempting to bind pod to node"
	bindingVolumes = "AssumePodVolumes"
	bound          = "Successfully bound pod to node"
	unfit          = "Unable to schedule pod; no fit; waiting"
	erred          = "Error scheduling pod; retrying"
	requeued       = "Updating pod condition"
	renominated    = "Updating pod condition and nominated node name"
	nominated      = "the target node for the preemption is determined"
	evicted        = "Preemptor Pod preempted victim Pod"
	leaving        = "Victim Pod is already deleted"
	evictedAll     = "Async Preemption finished completely"
)

var telling = []string{exiting, attempting, heldAtGate, scored, totalled, binding, bindingVolumes, bound, unfit, erred, requeued, renominated, nominated, evicted, leaving, evictedAll}

// logReader picks the lines that tell of a verdict out of the log.
type logReader struct {
	entries chan entry
	rest    []byte
}

func (l *logReader) Write(text []byte) (int, error) {
	l.rest = append(l.rest, text...)
	for {
		line, rest, whole := bytes.Cut(l.rest, []byte("\n"))
		if !whole {
			return len(text), nil
		}
		l.rest = rest
		_, message, _ := bytes.Cut(line, []byte(`"msg":"`))
		if message, _, _ = bytes.Cut(message, []byte(`"`)); !slices.Contains(telling, string(message)) {
			continue
		}
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return 0, err
		}
		l.entries <- e
	}
}

// hearing gathers one pod's verdict.
type hearing struct {
	Verdict
	hasGates          bool
	ended, evictedAll bool
}

func (h *hearing) over() bool { return h.ended && (h.Preemption == nil || h.evictedAll) }

func (h *hearing) take(e entry) {
	switch e.Msg {
	case heldAtGate:
		if h.hasGates {
			h.Gated, h.ended = true, true
		}
	case scored:
		h.score(e)
	case totalled:
		h.Feasible = append(h.Feasible, e.Node.Name)
		slices.Sort(h.Feasible)
	case binding, bindingVolumes:
		if h.Node = e.Node.Name; h.Feasible == nil {
			h.Feasible = []string{h.Node}
		}
	case bound:
		h.Examined, h.ended = e.EvaluatedNodes, true
	case unfit, erred:
		// With a node chosen, the error is the shield's refusal.
		if h.Node == "" {
			h.Message = e.Err
		}
	case requeued, renominated:
		h.ended = true
	case nominated:
		h.Preemption = &Preemption{Node: e.Node.Name}
	case evicted, leaving:
		h.Preemption.Victims = append(h.Preemption.Victims, e.Victim.Namespace+"/"+e.Victim.Name)
		slices.Sort(h.Preemption.Victims)
	case evictedAll:
		h.evictedAll = true
	}
}

func (h *hearing) score(e entry) {
	if e.Score == 0 {
		return
	}
	if h.Scores == nil {
		h.Scores = map[string]map[string]int64{}
	}
	if h.Scores[e.Node.Name] == nil {
		h.Scores[e.Node.Name] = map[string]int64{}
	}
	h.Scores[e.Node.Name][e.Plugin] = e.Score
}
