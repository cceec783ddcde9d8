package trace

import (
	"context"
	"fmt"
	"time"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/tracefile"
)

// survey is what one pass over the pods has shown. Its size does not depend on their number.
type survey struct {
	count       int
	first, last time.Duration
	largest     amounts
	workloads   workloads

	sharing, endless, noArrival, noRequest, unfit tally
}

// tally counts rows of some kind.
type tally struct{ rows, firstLine int }

func (t *tally) countIf(is bool, line int) {
	if is {
		if t.rows++; t.rows == 1 {
			t.firstLine = line
		}
	}
}

// note is a list of at most one.
func (t tally) note(what string) []string {
	if t.rows == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s (%s, the first on line %d).", what, human.Plural(t.rows, "row"), t.firstLine)}
}

// readPods hands each row to keep. pools is empty if the cluster is not known.
func readPods(ctx context.Context, s *sheet, pools []pool, keep func(pod)) (*survey, error) {
	checkPodColumns(s)
	v := &survey{}
	for s.Next() && ctx.Err() == nil {
		p, arrives := s.timesOfPod()
		if v.noArrival.countIf(!arrives, s.Line()); !arrives {
			continue
		}
		s.refuseTotals()
		var unknown bool
		p.requests, unknown = s.requestsOfPod()
		var models []string
		if len(pools) > 0 {
			models = s.models()
		}
		p.workload = int64(v.workloads.of(s, models))
		v.noRequest.countIf(unknown, s.Line())
		v.unfit.countIf(len(pools) > 0 && !fitsAny(pools, p.requests, models), s.Line())
		if v.add(p); v.count > tracefile.MaxRows {
			s.Refuse(-1, "a trace has at most %d pods: cut it here", tracefile.MaxRows)
		}
		keep(p)
	}
	if v.count == 0 {
		s.Refuse(-1, "no row has a pod that arrives: add one for each under the header")
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if s.Err() == nil && s.columns[arrival].assumed && v.first >= firstSerial && v.last < lastSerial {
		header := s.Header[s.columns[arrival].index]
		return nil, fmt.Errorf("%s: column %.60q: numbers such as %.0f may be seconds, or the days by which a spreadsheet counts dates: add %s arrival=HEADER:s or arrival=HEADER:d",
			s.name, header, v.first.Seconds(), s.flag)
	}
	return v, s.Err()
}

// The years 2000 to 2049 as a spreadsheet numbers their days, when those numbers are read as seconds.
const firstSerial, lastSerial = 36526 * time.Second, 54789 * time.Second

func (v *survey) add(p pod) {
	if v.count++; v.count == 1 {
		v.first, v.last = p.at, p.at
	}
	v.first, v.last = min(v.first, p.at), max(v.last, p.at)
	for i, amount := range p.requests {
		v.largest[i] = max(v.largest[i], amount)
	}
	v.sharing.countIf(p.requests[gpuIndex]%1000 != 0, int(p.line))
	v.endless.countIf(p.lifetime == tracefile.ForEver, int(p.line))
}

// checkPodColumns also drops those that another one overrules.
func checkPodColumns(s *sheet) {
	none := column{index: -1}
	if _, isChosen := s.chosen[arrival]; !s.has(arrival) && s.has(start) && !isChosen {
		s.columns[arrival], s.columns[start] = s.columns[start], none
	}
	switch endIsChosen, lifeIsChosen := s.chosen[end].header != "", s.chosen[life].header != ""; {
	case s.has(end) && endIsChosen && !lifeIsChosen:
		s.columns[life] = none
	case s.has(life):
		s.columns[end] = none
	}
	if !s.has(end) {
		s.columns[start] = none
	}
	chosen, isChosen := s.chosen[arrival]
	switch mayLackTimes := isChosen && (chosen.header == "" || chosen.optional); {
	case !s.has(arrival) && (!mayLackTimes || s.has(end) && !s.has(start)):
		s.refuseHeader("no column is known to be the arrival", arrival)
	case !s.has(cpu) && !s.has(memory) && !s.has(storage) && !s.has(gpu):
		s.refuseHeader("no column is known to be a request", cpu)
	case s.has(share) && !s.has(gpu):
		s.refuseHeader("a share of a GPU needs the number of GPUs, which is not", gpu)
	}
}

func (s *sheet) moment(f *field) (time.Duration, bool) {
	return s.Moment(s.columns[f].index, s.columns[f].size)
}

func (s *sheet) timesOfPod() (p pod, arrives bool) {
	p = pod{line: int64(s.Line()), lifetime: tracefile.ForEver}
	p.at, arrives = s.moment(arrival)
	if length, given := s.Duration(s.columns[life].index, s.columns[life].size); given {
		p.lifetime = length
	}
	// A pod that waited in the source holds its room only from its start.
	from, known := s.moment(start)
	began := start
	if !known {
		from, known, began = p.at, arrives, arrival
	}
	switch until, ends := s.moment(end); {
	case !ends || !known:
	case until < from:
		s.Refuse(s.columns[end].index, "%.40q is before the pod's %s, %.40q: correct it, or leave it empty for a pod that does not end; if the column is a length of time, add %s lifetime=HEADER",
			s.Text(s.columns[end].index), began.name, s.Text(s.columns[began].index), s.flag)
	default:
		p.lifetime = until - from
	}
	return p, arrives || !s.has(arrival)
}

func (s *sheet) requestsOfPod() (requests amounts, unknown bool) {
	const whole = 1000
	requests, unknown = s.amounts()
	at := s.columns[share].index
	switch part, _ := s.amount(share); {
	case part == 0 || part == whole:
	case part > whole:
		s.Refuse(at, "%.40q is more than one GPU: give the column's unit with %s %s=HEADER:UNIT (%s)", s.Text(at), s.flag, share.name, share.units.Names)
	case requests[gpuIndex] != whole:
		s.Refuse(at, "%.40q is a share of one GPU, and the pod does not ask for exactly one: correct either, or give this column as %s %s=HEADER", s.Text(at), s.flag, gpu.name)
	default:
		requests[gpuIndex] = part
	}
	return requests, unknown
}
