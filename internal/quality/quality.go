package quality

import (
	"fmt"
	"math/rand/v2"
	"slices"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/result"
)

// sampleSize is the most bindings judged in a cell. Each costs a search of all nodes.
const sampleSize = 1000

// Options describe the cell.
type Options struct {
	// Config is the scheduler's, or nil for the defaults.
	Config *configv1.KubeSchedulerConfiguration
	// Find returns the slot and workload of a pod of the storm. The slots from Warmup up to Slots are measured.
	Find          func(namespace, name string) (slot int, workload string, ok bool)
	Warmup, Slots int
	// Seed and Repeat choose the sample.
	Seed   uint64
	Repeat int
	// QueueOrder says that one queue decided the pods, by priority and then age, whatever order they were bound in.
	QueueOrder bool
	// OwnRequests says that the pods of a workload differ in their requests, as those of a trace do.
	OwnRequests bool
}

// Judge takes a history one change at a time.
type Judge struct {
	replay *replay
	// order is nil if the changes are taken as they were committed.
	order *queueOrder
	err   error
}

// NewJudge returns a Judge of an empty cluster.
func NewJudge(options Options) *Judge {
	j := &Judge{}
	j.try(func() (err error) {
		j.replay, err = newReplay(options)
		return err
	})
	if options.QueueOrder {
		j.order = newQueueOrder(j.replay.apply)
	}
	return j
}

// Observe takes the next change, whose Object must not be modified afterwards.
func (j *Judge) Observe(change journal.Change) {
	j.try(func() error {
		if j.order != nil {
			return j.order.add(change)
		}
		return j.replay.apply(change)
	})
}

// Finish returns the figures, or else the first thing that went wrong.
func (j *Judge) Finish() (*result.Quality, error) {
	if j.order != nil {
		j.try(j.order.flush)
	}
	var q result.Quality
	j.try(func() error {
		q.Choices, q.Caveats = j.replay.choices.figures(), slices.Concat(j.replay.scoring.caveats, j.replay.choices.caveats(j.replay.Slots-j.replay.Warmup))
		q.Nominated = j.replay.choices.nominated
		return j.replay.describeEnd(&q)
	})
	if j.err != nil {
		return nil, j.err
	}
	return &q, nil
}

// try survives a panic, since a cell's measurements are worth more than its quality figures.
func (j *Judge) try(step func() error) {
	if j.err != nil {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			j.err = fmt.Errorf("the replay failed: %v", cause)
		}
	}()
	j.err = step()
}

// drawSample takes one slot from each of equal stretches, so that it covers the storm evenly as the cluster fills.
func drawSample(o Options) map[int]bool {
	measured := o.Slots - o.Warmup
	size := min(measured, sampleSize)
	random, sample := rand.New(rand.NewPCG(o.Seed, uint64(o.Repeat))), make(map[int]bool, size)
	for i := range size {
		from, to := i*measured/size, (i+1)*measured/size
		sample[o.Warmup+from+random.IntN(to-from)] = true
	}
	return sample
}
