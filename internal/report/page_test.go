package report

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func shown(t *testing.T, p page.Page) string {
	t.Helper()
	text, err := p.HTML()
	check(t, err)
	return html.UnescapeString(string(text))
}

func pageWithoutPlots(t *testing.T, f *result.Folder) string {
	t.Helper()
	settings, err := f.Settings()
	check(t, err)
	return shown(t, pageOf(f, settings, nil))
}

// checkInert allows only tags that neither load nor run anything, and only links within the page.
func checkInert(t *testing.T, text string) {
	t.Helper()
	allowed := strings.Fields("html head meta link title style body header nav main section article h1 h2 h3 p a b br span div pre ul ol li dl dt dd " +
		"figure figcaption details summary table thead tbody tr th td svg g path text")
	for _, tag := range matches(`<(\w+)`, text) {
		if !slices.Contains(allowed, tag) {
			t.Fatalf("the page has a <%s>", tag)
		}
	}
	for _, tag := range matches(`(<\w[^>]*>)`, text) {
		for _, target := range matches(`(?:src|href)="([^"]*)`, tag) {
			if target != "data:," && !strings.HasPrefix(target, "#") {
				t.Errorf("the page refers to %s", target)
			}
		}
	}
	if css := matches(`(?s)<style>(.*?)</style>`, text); len(css) != 1 || strings.Contains(css[0], "url(") || strings.Contains(css[0], "@import") {
		t.Error("the page's styles are not one self-contained sheet")
	}
}

func TestSectionsKeepTheirOrderAndNeedData(t *testing.T) {
	for want, f := range map[string]*result.Folder{
		"answer plots heat stages timeline pending validity figures reproduce": troubledFolder(t),
		"answer validity figures reproduce":                                    resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) { s.Invalidate("lost etcd") }),
	} {
		text := render(t, f)
		checkInert(t, text)
		for _, pattern := range []string{`<section id="(\w+)"`, `href="#(\w+)"`} {
			if got := strings.Join(matches(pattern, text), " "); got != want {
				t.Errorf("%s:\n got %s\nwant %s", pattern, got, want)
			}
		}
	}
}

func TestRunThatWasAskedNothingOpensWithItsFiguresAndTheirWorth(t *testing.T) {
	run := resulttest.Sweep{Nodes: []int{100, 5000}, Percentages: []int{0, 10, 100}}.Run()
	run.Resumed = []time.Time{run.Started.Add(time.Hour)}
	text := pageWithoutPlots(t, resulttest.Folder(t, run, func(s *resulttest.Sample) {
		if s.SetPodsPerSecond(float64(9000 - s.Nodes - 10*s.Percentage)); s.Nodes == 5000 && s.Percentage == 0 {
			s.Invalidate("lost etcd")
		}
	}))
	opening, _, _ := strings.Cut(text, "</section>")
	for _, want := range []string{"3,000–3,900 pods/s", "100% for the lowest, 10% for the highest", "Partly valid", "5 of 6 cells passed", "A single run", "2026-03-04 06:06"} {
		if !strings.Contains(opening, want) {
			t.Errorf("the opening lacks %q", want)
		}
	}
}

func TestEachOutcomeHasItsOwnWordAndShape(t *testing.T) {
	var section page.Section
	for _, o := range []block.Outcome{block.Finding, block.Passed, block.Failed, block.Inconclusive} {
		section.Cards = append(section.Cards, answerCard(block.Answer{Outcome: o}))
	}
	text := shown(t, page.Page{Sections: []page.Section{section}})
	for _, pattern := range []string{`<path d="([^"]+)"`, `</svg>(\w+)`} {
		if distinct := slices.Compact(slices.Sorted(slices.Values(matches(pattern, text)))); len(distinct) != 4 {
			t.Errorf("four outcomes are shown as %q", distinct)
		}
	}
}

func TestCommandRunsTheSavedProfile(t *testing.T) {
	run := resulttest.Sweep{}.Run()
	run.Command = []string{"loadgen", "run", "my profile.yaml", "--agents", "generator", "--config", "a.yaml,b.yaml", "--hold=true", "--scheduler-binary", "./mine"}
	f := resulttest.Folder(t, run, nil)
	want := []string{"loadgen run profile.yaml --agents generator", "loadgen run 'my profile.yaml' --agents generator --config a.yaml,b.yaml --hold=true --scheduler-binary ./mine"}
	const command = `<pre class="command">(.*)</pre>`
	if got := matches(command, pageWithoutPlots(t, f)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	check(t, os.Remove(filepath.Join(f.Dir, "profile.yaml")))
	if got := matches(command, pageWithoutPlots(t, f)); !slices.Equal(got, want[1:]) {
		t.Errorf("without the profile, got %q", got)
	}
}

func TestCommandOfAComparisonNamesFilesThatTheFolderHas(t *testing.T) {
	run := resulttest.Sweep{}.Run()
	run.Command, run.Comparison = []string{"loadgen", "compare", "ci", "--new-binary", "./mine", "--new-config", "../a.yaml", "--tolerance", "5%"}, &result.Comparison{}
	f := resulttest.Folder(t, run, nil)
	saved := "scheduler: {configs: {base: {parallelism: 1}, new: {parallelism: 2}}, commands: {new-schedworker: [/opt/mine, --seed]}}"
	check(t, os.WriteFile(filepath.Join(f.Dir, "profile.yaml"), []byte(saved), 0o644))
	if want := "loadgen compare profile.yaml --tolerance 5% --base-config base-config.yaml --new-config new-config.yaml --new-binary /opt/mine<"; !strings.Contains(render(t, f), want) {
		t.Errorf("the page lacks %s", want)
	}
	if got := string(read(t, f.Dir, "new-config.yaml")); got != "parallelism: 2\n" {
		t.Errorf("the new side's configuration is %q", got)
	}
}

func TestPendingPodsAreSummedByReason(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{Repeats: 3}.Run(), func(s *resulttest.Sample) { *s = resulttest.Storm(s.Point, 50, 7*s.Repeat) })
	if items := pendingItems(f.Cells); len(items) != 1 || !strings.Contains(items[0].Label, "web: 21 pods in 2 cells") || !strings.Contains(items[0].Text, "Insufficient cpu") {
		t.Errorf("got %q", items)
	}
}

func TestCapacitySearchPrintsNoTableForEachRate(t *testing.T) {
	run := resulttest.Sweep{Rates: []sweep.Rate{100, 200, 400}}.Run()
	run.Capacity = &result.Capacity{Objective: "p99<100ms"}
	f := resulttest.Folder(t, run, nil)
	if text := tableOf(t, f); strings.Contains(text, "examined") {
		t.Errorf("the terminal has the trials' tables:\n%s", text)
	}
	if n := strings.Count(pageWithoutPlots(t, f), ">examined</th>"); n != 1 {
		t.Errorf("the page has %d tables of trials, want 1", n)
	}
}

func TestAPhoneStacksOnlyShortTablesThatAreTooWide(t *testing.T) {
	for _, c := range []struct {
		columns, rows int
		stacks        bool
	}{{3, 2, false}, {8, 2, true}, {8, 30, false}} {
		table := block.Table{
			Columns: slices.Repeat([]block.Heading{{Name: "pods/s"}}, c.columns),
			Rows:    slices.Repeat([][]string{slices.Repeat([]string{"1,234"}, c.columns)}, c.rows),
		}
		text := shown(t, page.Page{Sections: []page.Section{{Tables: []block.Table{table}}}})
		if strings.Contains(text, `<td data-name="pods/s">1,234`) != c.stacks {
			t.Errorf("want %+v", c)
		}
	}
}

func TestALoneBarOpensOnAClick(t *testing.T) {
	text := render(t, resulttest.Folder(t, resulttest.Sweep{}.Run(), nil))
	if !strings.Contains(text, "<summary>Throughput") || strings.Contains(text, "<h3>Throughput") {
		t.Error("the bar of a single setting is not folded")
	}
}
