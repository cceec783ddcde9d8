package usage

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"
)

func ownCPU(t *testing.T) time.Duration {
	t.Helper()
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		t.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func burnCPU(t *testing.T, amount time.Duration) {
	t.Helper()
	for until := ownCPU(t) + amount; ownCPU(t) < until; {
		runtime.Gosched()
	}
}

func startSleeper(t *testing.T) *exec.Cmd {
	t.Helper()
	sleeper := exec.CommandContext(t.Context(), "sleep", "60")
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sleeper.Wait() })
	return sleeper
}

func TestCPUAgreesWithGetrusage(t *testing.T) {
	const burnt, resolution = 100 * time.Millisecond, 20 * time.Millisecond
	m := NewMonitor()
	m.Watch("busy", os.Getpid())
	m.Watch("idle", startSleeper(t).Process.Pid)
	burnCPU(t, burnt)

	before := ownCPU(t)
	m.StartCPU()
	burnCPU(t, burnt)
	m.StopCPU()
	atMost := ownCPU(t) - before
	burnCPU(t, burnt)

	report := m.Close()
	if len(report.Roles) != 2 {
		t.Fatalf("got %+v", report)
	}
	busy, idle := report.Roles[0].CPUSeconds, report.Roles[1].CPUSeconds
	if busy < (burnt-resolution).Seconds() || busy > (atMost+resolution).Seconds() {
		t.Errorf("measured %.3f s, getrusage says between %v and %v", busy, burnt, atMost)
	}
	if idle >= busy/2 {
		t.Errorf("the sleeper was charged %.3f s", idle)
	}
}

func usableProbes() map[string]probe {
	probes := map[string]probe{"system": systemProbe()}
	if runtime.GOOS == "linux" {
		probes["status"] = rssProbe
	}
	if _, err := exec.LookPath("ps"); err == nil {
		probes["ps"] = psProbe
	}
	return probes
}

func TestProbesCountTouchedPagesInBytes(t *testing.T) {
	const size = 64 << 20
	block, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(block) }()
	for i := 0; i < size; i += os.Getpagesize() {
		block[i] = 1
	}
	for name, p := range usableProbes() {
		// Only a wrong unit could exceed the upper bound.
		if got, err := p.memory(os.Getpid()); err != nil || got < size/2 || got > size*512 {
			t.Errorf("%s: %d bytes, %v, after touching %d", name, got, err, size)
		}
	}
}

func TestProbesRefuseAnEndedProcess(t *testing.T) {
	sleeper := startSleeper(t)
	pid := sleeper.Process.Pid
	if err := sleeper.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	for name, p := range usableProbes() {
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
			if _, err := p.memory(pid); err != nil {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("%s still gives the memory of a zombie", name)
			}
		}
	}
	_ = sleeper.Wait()
	for name, p := range usableProbes() {
		if used, err := p.cpu(pid); err == nil {
			t.Errorf("%s gives %v for a process that is gone", name, used)
		}
	}
}

func TestParseCPUTime(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0:00.07":   70 * time.Millisecond,
		"125:03.50": 125*time.Minute + 3500*time.Millisecond,
		"01:02:03":  time.Hour + 2*time.Minute + 3*time.Second,
	} {
		if got, err := parseCPUTime(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-", "0:00,07"} {
		if got, err := parseCPUTime(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
