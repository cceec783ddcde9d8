package result

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// addReference seeds f with the first file of a reference run that matches pattern.
func addReference(f *testing.F, pattern string) {
	paths, _ := filepath.Glob(filepath.Join("../../results/reference/quick", pattern))
	if len(paths) == 0 {
		f.Fatalf("the reference run has no %s", pattern)
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
}

// wantStable holds that what parse accepts is saved as something that it accepts, and that saves the same.
func wantStable[T Run | Cell](t *testing.T, text []byte, parse func([]byte) (T, error)) {
	value, err := parse(text)
	if err != nil {
		return
	}
	first, err := encodeJSON(value)
	if err == nil {
		value, err = parse(first)
	}
	if second, _ := encodeJSON(value); err != nil || !bytes.Equal(first, second) {
		t.Errorf("%v: saved as\n%s\nand then as\n%s", err, first, second)
	}
}

func FuzzRun(f *testing.F) {
	addReference(f, runFile)
	f.Add([]byte(`{"formatVersion": 1, "profile": "p", "seed": 1, "planned": [{"nodes": 1, "rate": "max"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) { wantStable(t, text, parseRun) })
}

func FuzzCell(f *testing.F) {
	addReference(f, filepath.Join(cellsDir, "*", cellFile))
	f.Fuzz(func(t *testing.T, text []byte) {
		wantStable(t, text, func(text []byte) (Cell, error) {
			cell, err := decodeJSON[Cell](text)
			return cell, cmp.Or(err, requireCellKeys(text), cell.checkFigures())
		})
	})
}

// FuzzHistograms holds that any text is safe to read, and that a log gives back its samples.
func FuzzHistograms(f *testing.F) {
	addReference(f, filepath.Join(cellsDir, "*", "*.hlog"))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = decodeHistograms(text)
		h := hdrhistogram.New(1, 1<<24, 2)
		for _, b := range text {
			if err := h.RecordValue(int64(b) * int64(b) * int64(b)); err != nil {
				t.Fatal(err)
			}
		}
		log, err := encodeHistograms(Cell{}, Histograms{"series": h})
		if err != nil {
			t.Fatal(err)
		}
		if read, err := decodeHistograms(log); err != nil || !h.Equals(read["series"]) {
			t.Errorf("%s reads as other samples: %v", log, err)
		}
	})
}
