package plots

import (
	"bytes"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestHeatMapPutsEachFigureAtItsSizeAndPercentage(t *testing.T) {
	run := resulttest.Sweep{Nodes: []int{500, 2000}, Percentages: []int{10, 50}}.Run()
	p := proofOf(named(t, slidesOf(t, run, func(s *resulttest.Sample) {
		if s.SetPodsPerSecond(float64(s.Nodes + s.Percentage)); s.Nodes == 2000 && s.Percentage == 50 {
			s.Invalidate("lost etcd")
		}
	}), "throughput-heat-map"))
	placed := map[string]placedText{}
	for _, t := range p.texts {
		placed[t.text] = t
	}
	for figure, labels := range map[string][2]string{"510": {"500", "10%"}, "550": {"500", "50%"}, "2,010": {"2,000", "10%"}, "no data": {"2,000", "50%"}} {
		crossing := placed[labels[0]].box
		crossing.Min.X, crossing.Max.X = placed[labels[1]].box.Min.X, placed[labels[1]].box.Max.X
		if !overlap(placed[figure].box, crossing) {
			t.Errorf("%s is not at %v", figure, labels)
		}
	}
}

func TestStagesOfAnotherSchedulerAreItsOwnReport(t *testing.T) {
	run := resulttest.Sweep{Schedulers: []string{sweep.KubeScheduler}, Rates: []sweep.Rate{100}, Repeats: 2}.Run()
	stages := named(t, slidesOf(t, run, func(s *resulttest.Sample) {
		s.Reported = &result.Reported{CycleMs: 1 + 2*float64(s.Repeat), BindMs: 5}
	}), "stages")
	if !strings.Contains(stages.title, "without the wait in the queue") {
		t.Errorf("the title is %q", stages.title)
	}
	words := proofOf(stages).words()
	if !strings.Contains(words, "7.00 ms 2.00 ms 5.00 ms") || !strings.Contains(words, "the sum is not the latency") || strings.Contains(words, "transport") {
		t.Errorf("the slide says: %s", words)
	}
}

func TestPhoneGetsItsOwnLayoutOnlyIfThatIsLegible(t *testing.T) {
	roomy := named(t, slidesOf(t, resulttest.Sweep{Percentages: []int{10, 20}}.Run(), nil), "throughput-by-percentage")
	crowded := slide{chart: func(c draw.Canvas) {
		tickType.write(c, c.X(0.4), c.Y(0.5), text.XCenter, "a long label")
		tickType.write(c, c.X(0.55), c.Y(0.5), text.XCenter, "its neighbour")
	}}
	for want, s := range map[bool]slide{true: roomy, false: crowded} {
		if in, err := s.inline(); err != nil || in.Wide == "" || (in.Narrow != "") != want {
			t.Errorf("%q has a narrow layout: %v, want %v (%v)", s.title, in.Narrow != "", want, err)
		}
	}
}

func TestAnyColourTurnsDarkOnThePageAndStaysLightInFiles(t *testing.T) {
	figure, err := slide{chart: func(c draw.Canvas) { fill(c, rgb(0xeeeeee), 100, 100, 300, 300) }}.render()
	if err != nil {
		t.Fatal(err)
	}
	class := regexp.MustCompile(`class="(\w+)"`).FindStringSubmatch(figure.Inline.Wide)[1]
	light, dark, _ := strings.Cut(StyleSheet([]Figure{figure}), "prefers-color-scheme: dark")
	if !strings.Contains(light, class+"{fill:#EEEEEE}") || !strings.Contains(dark, class+"{fill:#2b2b2b}") {
		t.Errorf("light: %s\ndark: %s", light, dark)
	}
	picture, err := png.Decode(bytes.NewReader(figure.PNG))
	if err != nil {
		t.Fatal(err)
	}
	if corner, inside := picture.At(0, 0), picture.At(400, 680); corner != paper || inside != rgb(0xeeeeee) || !bytes.Contains(figure.SVG, []byte("#EEEEEE")) {
		t.Errorf("the PNG has %v on %v, or the SVG lost its colour", inside, corner)
	}
}
