package schedconfig_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

func TestAnAliasBombIsRefused(t *testing.T) {
	bomb := header + "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i, i, i-1)
	}
	if _, err := schedconfig.Load(save(t, bomb)); !strings.Contains(fmt.Sprint(err), "too large: aliases") {
		t.Errorf("got %v", err)
	}
}

// FuzzConfig holds that every problem has a place, and that a configuration without any
// resolves, and is saved in a result as one that is saved the same again.
func FuzzConfig(f *testing.F) {
	for _, name := range []string{"bare", "default", "tuned", "tuned.completed"} {
		text, err := os.ReadFile("testdata/" + name + ".yaml")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	resave := func(t *testing.T, text []byte) ([]byte, error) {
		var report yamldoc.Report
		documents, _ := report.Parse("f", text)
		if len(documents) == 0 {
			return nil, report.Err()
		}
		config := schedconfig.DecodeHonoured(documents[0])
		if err := report.Err(); err != nil {
			return nil, err
		}
		if _, err := schedconfig.Resolve(config, schedconfig.Host{}); err != nil {
			t.Fatalf("accepted, but then refused: %v", err)
		}
		return yamldoc.Marshal(config)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		first, err := resave(t, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("a problem has no place: %v", err)
			}
			return
		}
		if second, err := resave(t, first); err != nil || string(first) != string(second) {
			t.Errorf("%v: saved as\n%s\nand then as\n%s", err, first, second)
		}
	})
}
