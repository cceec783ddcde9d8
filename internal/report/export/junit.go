package export

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/gate"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

// Case is a test case for JUnit.
type Case struct {
	Suite, Name string
	Verdict     gate.Verdict
	Message     string
	// Detail may have several lines.
	Detail  string
	seconds float64
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit writes the cases given, then one for the validity of each planned cell. What is
// inconclusive becomes an error, since CI servers count a skipped case as no obstacle.
func JUnit(w io.Writer, f *result.Folder, cases []Case) error {
	doc := junitSuites{junitCounts: junitCounts{Name: "podstorm " + human.Clean(f.Run.Profile)}}
	for _, c := range slices.Concat(cases, validityCases(f)) {
		class := "podstorm." + human.Clean(f.Run.Profile) + "." + c.Suite
		if n := len(doc.Suites); n == 0 || doc.Suites[n-1].Name != class {
			doc.Suites = append(doc.Suites, junitSuite{junitCounts: junitCounts{Name: class}})
		}
		suite := &doc.Suites[len(doc.Suites)-1]
		suite.Cases = append(suite.Cases, c.junit(class))
		suite.count(c.Verdict)
		doc.count(c.Verdict)
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func (c Case) junit(class string) junitCase {
	j := junitCase{Class: class, Name: human.Clean(c.Name), Time: float64(int64(c.seconds*1000)) / 1000}
	switch problem := (&junitProblem{human.Clean(c.Message), c.Detail}); c.Verdict {
	case gate.Pass:
		j.Output = strings.TrimSpace(problem.Message + "\n" + problem.Detail)
	case gate.Fail:
		j.Failure = problem
	default:
		j.Error = problem
	}
	return j
}

func (n *junitCounts) count(v gate.Verdict) {
	n.Tests++
	if v == gate.Fail {
		n.Failures++
	} else if v != gate.Pass {
		n.Errors++
	}
}

func validityCases(f *result.Folder) (cases []Case) {
	for _, e := range entries(f) {
		c := Case{Suite: "validity", Name: e.ID(), Verdict: gate.Pass, seconds: e.SetupSeconds + e.Seconds}
		if e.status != valid {
			c.Verdict, c.Message = gate.Inconclusive, string(e.status)+": "+strings.Join(e.why(), "; ")
		}
		cases = append(cases, c)
	}
	if len(f.Problems) > 0 {
		c := Case{Suite: "validity", Name: "the result folder is intact", Verdict: gate.Inconclusive, Message: f.Problems[0].Error()}
		for _, problem := range f.Problems {
			c.Detail += human.Clean(problem.Error()) + "\n"
		}
		cases = append(cases, c)
	}
	return cases
}
