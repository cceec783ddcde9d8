package tracefile

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
)

var workloads = []string{"web", "none"}

func readText(text string) (rows []Row, resources []corev1.ResourceName, err error) {
	resources, err = read("t.csv", strings.NewReader(text), workloads, func(row Row) {
		row.Requests = slices.Clone(row.Requests)
		rows = append(rows, row)
	})
	return rows, resources, err
}

func written(rows []Row, resources []corev1.ResourceName) string {
	var text bytes.Buffer
	w := NewWriter(&text, workloads, resources)
	for _, row := range rows {
		w.Write(row)
	}
	_ = w.Flush()
	return text.String()
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	resources := []corev1.ResourceName{"cpu", "memory", "example.com/gpu"}
	rapid.Check(t, func(t *rapid.T) {
		length := func(what string) time.Duration {
			return time.Duration(rapid.Int64Range(0, 1e6).Draw(t, what) * rapid.SampledFrom([]int64{1, 1e6, 1e9}).Draw(t, "unit"))
		}
		rows := make([]Row, rapid.IntRange(1, 5).Draw(t, "rows"))
		for i := range rows {
			rows[i] = Row{Lifetime: length("lifetime"), Workload: i % 2, Requests: []int64{
				rapid.Int64Range(0, 64000).Draw(t, "cpu"), rapid.Int64Range(1, 4096).Draw(t, "Mi")<<20 + int64(i), 1000 * int64(i),
			}}
			if i > 0 {
				rows[i].At = rows[i-1].At + length("gap")
			}
			if rapid.Bool().Draw(t, "endless") {
				rows[i].Lifetime = ForEver
			}
		}
		text := written(rows, resources)
		if got, of, err := readText(text); err != nil || !reflect.DeepEqual(got, rows) || !slices.Equal(of, resources) {
			t.Fatalf("%s reads as %v of %v, %v", text, got, of, err)
		}
	})
}

func TestAnEditedFileIsCheckedRowByRow(t *testing.T) {
	for _, c := range [][2]string{
		{"arrival,workload\n", "t.csv:1: there is no row"},
		{"workload,cpu\nweb,1\n", `t.csv:1: there is no column "arrival"`},
		{"arrival,cpu\n0,1\n", `t.csv:1: there is no column "workload"`},
		{"arrival,workload,gpu\n0,web,1\n", `t.csv:1: column "gpu": is not arrival`},
		{"arrival,workload,cpu,CPU\n0,web,1,1\n", `t.csv:1: column "CPU": appears twice`},
		{"arrival,workload\n2,web\n3,web\n2.5,web\n", `t.csv:4: column "arrival": 2.5 comes before`},
		{"arrival,workload\n,web\n", `t.csv:2: column "arrival": is empty`},
		{"arrival,workload\n0,db\n", `t.csv:2: column "workload": the profile has no workload "db"`},
		{"arrival,workload,memory\n0,web,512\n", `t.csv:2: column "memory": "512" is less than 1Mi`},
		{"arrival,workload,a.io/gpu\n0,web,0.5\n", `t.csv:2: column "a.io/gpu": "0.5" is a fraction`},
	} {
		if _, _, err := readText(c[0]); err == nil || !strings.HasPrefix(err.Error(), c[1]) {
			t.Errorf("%q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("arrival,lifetime,workload,cpu,memory,nvidia.com/gpu\n0,12.5,web,4000m,16384Mi,1\n0.25,,none,250m,512Mi,\n")
	f.Add("Workload;Arrival;cpu\r\nweb;1,5;0,25\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		rows, resources, err := readText(text)
		if err != nil {
			return
		}
		if again, _, err := readText(written(rows, resources)); err != nil || !reflect.DeepEqual(again, rows) {
			t.Fatalf("%v is written and read as %v, %v", rows, again, err)
		}
	})
}
