package usage

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/podstorm/podstorm/internal/machine"
	"github.com/podstorm/podstorm/internal/result"
)

// sampleInterval is long because reading PSS walks a process's page tables.
const sampleInterval = time.Second

// Report is what the watched processes used.
type Report struct {
	// Roles sums the processes of each role, in the order of the Watch calls, less the roles named in Gaps.
	Roles []result.Role
	// PeakMemoryBytes is the highest sampled sum. It may be too low if there are Gaps.
	PeakMemoryBytes uint64
	// Measure is "pss" or "rss".
	Measure string
	// OthersShare is the part of the machine's CPU time, from StartCPU to StopCPU,
	// that went to anything else. It is zero if unknown.
	OthersShare float64
	// BusyShare is the part that went to anything at all, or zero if unknown.
	BusyShare float64
	// CoreWaitSeconds is how long the threads of each role waited for a core in that span, if the system tells.
	CoreWaitSeconds map[string]float64
	// Throttling covers the same span, and is nil if no CPU quota applies.
	Throttling *result.Throttling
	// Gaps has a sentence for each process that ended, or could not be read, before StopCPU.
	Gaps []string
}

// Add counts more use towards a role.
func (r *Report) Add(role result.Role) {
	i := slices.IndexFunc(r.Roles, func(known result.Role) bool { return known.Name == role.Name })
	if i < 0 {
		r.Roles = append(r.Roles, role)
		return
	}
	r.Roles[i].CPUSeconds += role.CPUSeconds
	r.Roles[i].PeakMemoryBytes += role.PeakMemoryBytes
}

// AddCoreWait counts more waiting towards a role.
func (r *Report) AddCoreWait(role string, seconds float64) {
	if seconds <= 0 {
		return
	}
	if r.CoreWaitSeconds == nil {
		r.CoreWaitSeconds = map[string]float64{}
	}
	r.CoreWaitSeconds[role] += seconds
}

// Monitor samples memory from NewMonitor to Close, and measures CPU time from
// StartCPU to StopCPU. Its methods are safe for concurrent use.
type Monitor struct {
	probe    probe
	stop     func()
	sampling sync.WaitGroup

	mu         sync.Mutex
	stage      stage
	processes  []*watched
	peakMemory uint64
	rolePeaks  map[string]uint64
	// machine is a reading during the CPU span, and the span's own time after it.
	machine        machineTime
	throttledSince func() *result.Throttling
	throttling     *result.Throttling
}

type stage int

const (
	beforeCPU stage = iota
	duringCPU
	afterCPU
)

type watched struct {
	role string
	pid  int

	cpuAtStart, cpu   time.Duration
	waitAtStart, wait time.Duration
	// lost is why the process is no longer read: its pid may be another's by now.
	lost error
	// complete says that it was readable through StopCPU, so that ending later spoils nothing.
	complete bool
	// retired says that it was ended on purpose, and that cpu is final.
	retired bool
}

// NewMonitor starts sampling. The caller must Close it.
func NewMonitor() *Monitor { return newMonitor(systemProbe()) }

func newMonitor(p probe) *Monitor {
	stopped := make(chan struct{})
	m := &Monitor{probe: p, rolePeaks: map[string]uint64{}, stop: sync.OnceFunc(func() { close(stopped) })}
	m.sampling.Go(func() {
		ticker := time.NewTicker(sampleInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				m.sampleMemory()
			case <-stopped:
				return
			}
		}
	})
	return m
}

// Watch adds a process. One added after StartCPU is new, so all of its CPU time counts.
func (m *Monitor) Watch(role string, pid int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.processes = append(m.processes, &watched{role: role, pid: pid})
}

// Retire takes the last reading of a process that is about to be ended on purpose.
func (m *Monitor) Retire(pid int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.processes {
		if p.pid != pid || p.retired {
			continue
		}
		if m.stage == duringCPU {
			m.readUse(p)
		}
		p.retired = true
	}
}

// StartCPU begins the span over which CPU time counts.
func (m *Monitor) StartCPU() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stage, m.machine = duringCPU, m.probe.machine()
	m.throttledSince = machine.WatchThrottling()
	for _, p := range m.processes {
		if !p.retired {
			p.cpuAtStart, p.waitAtStart, p.complete = m.readCPU(p), m.readCoreWait(p), false
		}
	}
}

// StopCPU ends the span and samples memory, so that a short cell has a sample too.
func (m *Monitor) StopCPU() {
	if !m.endCPUSpan() {
		return
	}
	m.sampleMemory()

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.processes {
		p.complete = p.lost == nil
	}
}

// endCPUSpan returns false if the span was ended before.
func (m *Monitor) endCPUSpan() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stage == afterCPU {
		return false
	}
	if m.stage == duringCPU {
		m.machine, m.throttling = m.probe.machine().since(m.machine), m.throttledSince()
		for _, p := range m.processes {
			if !p.retired {
				m.readUse(p)
			}
		}
	}
	m.stage = afterCPU
	return true
}

func (m *Monitor) readUse(p *watched) {
	p.cpu, p.wait = m.readCPU(p)-p.cpuAtStart, m.readCoreWait(p)-p.waitAtStart
}

func (m *Monitor) readCoreWait(p *watched) time.Duration {
	if m.probe.coreWait == nil || p.lost != nil {
		return 0
	}
	return m.probe.coreWait(p.pid)
}

func (m *Monitor) readCPU(p *watched) (used time.Duration) {
	if p.lost == nil {
		used, p.lost = m.probe.cpu(p.pid)
	}
	return used
}

// sampleMemory reads without the lock, so that a slow sample cannot shift the CPU span.
func (m *Monitor) sampleMemory() {
	m.mu.Lock()
	readable := slices.DeleteFunc(slices.Clone(m.processes), func(p *watched) bool { return p.lost != nil || p.retired })
	m.mu.Unlock()

	var sum uint64
	sums := map[string]uint64{}
	for _, p := range readable {
		bytes, err := m.probe.memory(p.pid)
		m.mu.Lock()
		if err == nil {
			sum += bytes
			sums[p.role] += bytes
			m.rolePeaks[p.role], m.peakMemory = max(m.rolePeaks[p.role], sums[p.role]), max(m.peakMemory, sum)
		} else if !p.retired {
			p.lost = err
		}
		m.mu.Unlock()
	}
}

// Close stops sampling, after calling StopCPU if the caller has not. It may be called again.
func (m *Monitor) Close() Report {
	m.StopCPU()
	m.stop()
	m.sampling.Wait()

	m.mu.Lock()
	defer m.mu.Unlock()
	report := Report{PeakMemoryBytes: m.peakMemory, Measure: m.probe.measure, Throttling: m.throttling}
	var ours time.Duration
	for _, p := range m.processes {
		ours += p.cpu
		report.AddCoreWait(p.role, p.wait.Seconds())
		switch {
		case p.complete:
			report.Add(result.Role{Name: p.role, CPUSeconds: p.cpu.Seconds()})
		case p.lost != nil:
			report.Gaps = append(report.Gaps, fmt.Sprintf("the CPU and memory of %s are unknown: it ended or could not be read (%v)", p.role, p.lost))
		default:
			report.Gaps = append(report.Gaps, fmt.Sprintf("the CPU and memory of %s are unknown: it joined after the measurement", p.role))
		}
	}
	report.Roles = slices.DeleteFunc(report.Roles, func(role result.Role) bool {
		return slices.ContainsFunc(m.processes, func(p *watched) bool { return p.role == role.Name && !p.complete })
	})
	for i, role := range report.Roles {
		report.Roles[i].PeakMemoryBytes = m.rolePeaks[role.Name]
	}
	if len(report.Gaps) == 0 {
		report.OthersShare, report.BusyShare = m.machine.shareBeside(ours), m.machine.shareBeside(0)
	}
	return report
}
