package composetest

import (
	"bufio"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var stormProgress = regexp.MustCompile(`measuring, (\d+)/(\d+) pods`)

func TestClusterOutlivesAnEtcdAndANATSMember(t *testing.T) {
	const pods = 9000 // 45 seconds' worth, which spans several lines of progress.
	s := newStack(t, "PODSTORM_RATE=200", "PODSTORM_PODS="+strconv.Itoa(pods))
	run := s.command(t.Context(), "--progress=quiet", "run", "--rm", "--no-TTY", "loadgen-cluster")
	output, err := run.StdoutPipe()
	s.must(err)
	run.Stderr = run.Stdout
	s.must(run.Start())

	// A line before the kill and one after it, both from the middle of the storm, prove when it fell.
	var before, after int
	var victims []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		t.Log(lines.Text())
		switch done := podsDoneInMidStorm(lines.Text()); {
		case done > 0 && before == 0:
			before = done
			victims = []string{s.leader("etcd", "became leader at term"), s.leader("nats", "Self is new JetStream cluster metadata leader")}
			s.docker("kill", victims[0], victims[1])
			if codes := s.docker("wait", victims[0], victims[1]); codes != "137\n137" {
				t.Fatalf("%v ended with %q, not by SIGKILL", victims, codes)
			}
			t.Logf("killed %v", victims)
		case done > 0:
			after = done
		}
	}
	s.must(run.Wait())
	if before == 0 || after <= before {
		t.Fatalf("the kill is not shown to be in mid-storm: %d pods were done before it and %d after", before, after)
	}
	if running := s.docker("inspect", "--format={{.State.Running}}", victims[0], victims[1]); running != "false\nfalse" {
		t.Errorf("a killed member came back: %q", running)
	}
	cell := s.checkResult(1, 1, pods).Cells[0]
	if len(cell.Services) != 4 {
		t.Errorf("got the CPU time of %+v, want the four members that are left", cell.Services)
	}
	for _, stage := range cell.Stages {
		t.Logf("longest %s: %.0f ms", stage.Name, stage.LatencyMs.Max)
	}
}

// podsDoneInMidStorm is 0 unless the line says that some pods have their verdict and others do not.
func podsDoneInMidStorm(line string) int {
	match := stormProgress.FindStringSubmatch(line)
	if match == nil || match[1] == match[2] {
		return 0
	}
	done, _ := strconv.Atoi(match[1]) // It is digits.
	return done
}

// leader returns the container that was last to log its election: the member whose loss hurts most.
func (s *stack) leader(store, elected string) (container string) {
	var latest string
	for _, member := range []string{"-1", "-2", "-3"} {
		for line := range strings.Lines(s.docker("logs", "--timestamps", s.container(store+member))) {
			if strings.Contains(line, elected) && line > latest {
				container, latest = s.container(store+member), line
			}
		}
	}
	if container == "" {
		s.Fatalf("no member of %s logged %q", store, elected)
	}
	return container
}
