package usage

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

type figures struct {
	cpu    time.Duration
	memory uint64
}

// fakeSystem is a process table that a test fills in.
type fakeSystem struct{ processes sync.Map }

func (s *fakeSystem) set(pid int, cpu time.Duration, memory uint64) {
	s.processes.Store(pid, figures{cpu, memory})
}

func (s *fakeSystem) end(pid int) { s.processes.Delete(pid) }

func (s *fakeSystem) read(pid int) (figures, error) {
	if f, ok := s.processes.Load(pid); ok {
		return f.(figures), nil
	}
	return figures{}, errors.New("no such process")
}

func (s *fakeSystem) monitor() *Monitor {
	return newMonitor(probe{
		machine: func() machineTime { return machineTime{} },
		cpu:     func(pid int) (time.Duration, error) { f, err := s.read(pid); return f.cpu, err },
		memory:  func(pid int) (uint64, error) { f, err := s.read(pid); return f.memory, err },
	})
}

func awaitSample() {
	time.Sleep(sampleInterval)
	synctest.Wait()
}

func wantRoles(t *testing.T, report Report, want ...result.Role) {
	t.Helper()
	if !slices.Equal(report.Roles, want) {
		t.Errorf("roles %+v, want %+v", report.Roles, want)
	}
}

func TestCPUCoversTheSpanAndMemoryTheWholeCell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var system fakeSystem
		m := system.monitor()
		m.Watch("etcd", 1)
		m.Watch("fakeapi", 2)
		system.set(1, 5*time.Second, 900)
		system.set(2, time.Second, 100)
		awaitSample()

		m.StartCPU()
		system.set(3, time.Second, 10)
		m.Watch("latecomer", 3)
		system.set(1, 7*time.Second, 300)
		system.set(2, 1500*time.Millisecond, 800)
		system.set(3, 4*time.Second, 10)
		m.StopCPU()

		system.set(1, time.Minute, 300)
		system.end(2)
		awaitSample()
		report := m.Close()

		wantRoles(t, report,
			result.Role{Name: "etcd", CPUSeconds: 2, PeakMemoryBytes: 900},
			result.Role{Name: "fakeapi", CPUSeconds: 0.5, PeakMemoryBytes: 800},
			result.Role{Name: "latecomer", CPUSeconds: 4, PeakMemoryBytes: 10})
		if report.PeakMemoryBytes != 1110 || len(report.Gaps) > 0 {
			t.Errorf("peak %d with gaps %q, want the highest sum, 1110, and none", report.PeakMemoryBytes, report.Gaps)
		}
	})
}

func TestAProcessThatEndsEarlyIsAGapEvenIfItsPIDIsReused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var system fakeSystem
		system.set(1, 0, 100)
		system.set(2, 0, 100)
		m := system.monitor()
		m.Watch("etcd", 1)
		m.Watch("worker", 2)
		m.StartCPU()

		system.end(2)
		awaitSample()
		system.set(1, time.Second, 100)
		system.set(2, time.Hour, 5000)
		report := m.Close()

		wantRoles(t, report, result.Role{Name: "etcd", CPUSeconds: 1, PeakMemoryBytes: 100})
		if len(report.Gaps) != 1 || !strings.Contains(report.Gaps[0], "worker") || report.PeakMemoryBytes != 100 {
			t.Errorf("gaps %q and peak %d", report.Gaps, report.PeakMemoryBytes)
		}
	})
}

func TestARoleSumsItsMembersAndTheirIncarnations(t *testing.T) {
	var system fakeSystem
	m := system.monitor()
	for pid := 1; pid <= 2; pid++ {
		system.set(pid, time.Second, 100)
		m.Watch("worker", pid)
	}
	m.StartCPU()
	system.set(1, 3*time.Second, 100)
	m.Retire(1)
	system.end(1)
	system.set(2, 2*time.Second, 100)
	system.set(3, 4*time.Second, 50)
	m.Watch("worker", 3)
	wantRoles(t, m.Close(), result.Role{Name: "worker", CPUSeconds: 7, PeakMemoryBytes: 150})
}
