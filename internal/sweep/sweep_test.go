package sweep

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"
)

func TestParseRate(t *testing.T) {
	for text, want := range map[string]Rate{"max": Max, "MAX": Max, "1000": 1000, "0.01": 0.01, "1e6": 1e6, "2.5": 2.5} {
		if got, err := ParseRate(text); err != nil || got != want {
			t.Errorf("ParseRate(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	// Zero is how Max is kept, so it must not be a way to ask for it.
	for _, text := range []string{"", "0", "-5", "0.009", "1000001", "NaN", "Inf", "1,000", "100/s"} {
		if got, err := ParseRate(text); err == nil {
			t.Errorf("ParseRate(%q) = %v, want an error", text, got)
		}
	}
}

func TestPointSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		point := Point{Scheduler: Schedworker, Rate: Rate(rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(slowestRate, fastestRate)).Draw(t, "rate"))}
		text, err := json.Marshal(point)
		if err != nil {
			t.Fatal(err)
		}
		read := Point{Rate: -1}
		if err := json.Unmarshal(text, &read); err != nil || read != point {
			t.Fatalf("%s came back as %+v, %v", text, read, err)
		}
	})
}

func TestPointsPublicForms(t *testing.T) {
	point := Point{Scheduler: Schedworker, Nodes: 5000, Percentage: 5, Workers: 1, Rate: Max, Repeat: 2}
	text, err := json.Marshal(point)
	if want := `{"scheduler":"schedworker","nodes":5000,"percentageOfNodesToScore":5,"workers":1,"rate":"max","repeat":2}`; err != nil || string(text) != want {
		t.Errorf("JSON is %s, %v; want %s", text, err, want)
	}
	if got, want := point.ID(), "schedworker-n5000-p5-w1-rmax-2"; got != want {
		t.Errorf("ID is %s, want %s", got, want)
	}
}
