package trace

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/profile"
)

type imported struct {
	*profile.Profile
	rows, notes string
}

// importText saves the import of these files, which includes loading it. nodes may be empty.
func importText(t testing.TB, pods, nodes string, o Options) (imported, error) {
	dir := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	if o.Pods, o.Scratch = write("pods.csv", pods), dir; nodes != "" {
		o.Nodes = write("nodes.csv", nodes)
	}
	var rows bytes.Buffer
	draft, err := Import(t.Context(), o, "rows.csv", &rows)
	if err != nil {
		return imported{}, err
	}
	write("rows.csv", rows.String())
	text, err := draft.Text()
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.Load(write("p.yaml", string(text)), profile.Overrides{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return imported{p, rows.String(), strings.Join(draft.Notes, "\n")}, nil
}

func mustImport(t *testing.T, pods, nodes string, o Options) imported {
	t.Helper()
	got, err := importText(t, pods, nodes, o)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func (i imported) want(t *testing.T, rows string, notes ...string) {
	t.Helper()
	if i.rows != rows {
		t.Errorf("the rows are\n%swant\n%s", i.rows, rows)
	}
	for _, note := range notes {
		if !strings.Contains(i.notes, note) {
			t.Errorf("no note says %q:\n%s", note, i.notes)
		}
	}
}

func TestHeadersAndMappingsGiveTheSamePods(t *testing.T) {
	for way, c := range map[string]struct {
		text    string
		columns []string
	}{
		"plain":                      {"arrival,lifetime,cpu,memory\n10,30,500m,1Gi\n14,,2,512Mi\n", nil},
		"out of order":               {"arrival,lifetime,cpu,memory\n14,,2,512Mi\n10,30,500m,1Gi\n", nil},
		"units in headers":           {"Submit Time (ms);runtime_min;cpu_request_milli;MemoryMiB\n10000;0,5;500;1024\n14000;;2000;512\n", nil},
		"dates and ends":             {"created_at,end_time,cpu,memory\n2025-01-31T23:59:58Z,2025-02-01T01:00:28+01:00,0.5,1073741824\n2025-02-01T00:00:02Z,null,2,536870912\n", nil},
		"a wait":                     {"arrival,start,end,cpu,memory\n10,20,50,500m,1Gi\n14,,,2,512Mi\n", nil},
		"units in mapped headers":    {"atMs,minutes,millicores,rssMiB\n10000,0.5,500,1024\n14000,,2000,512\n", []string{"arrival=atMs", "lifetime=minutes", "cpu=millicores", "memory=rssMiB"}},
		"headers of a letter":        {"d,h,m,b\n10,30,0.5,1Gi\n14,,2,512Mi\n", []string{"arrival=d", "lifetime=h", "cpu=m", "memory=b"}},
		"seconds that could be days": {"arrival_s,finished,cpu,memory\n45010,45040,500m,1Gi\n45014,,2,512Mi\n", nil},
		"mapped":                     {"t0,t1,cpu,want,rss,gpu\n10000,40000,9,50,1,1\n14000,,9,200,0.5,1\n", []string{"arrival=t0:ms", "end=T1", "cpu=want:percent", "memory=rss:Gi", "gpu="}},
	} {
		t.Run(way, func(t *testing.T) {
			got := mustImport(t, c.text, "", Options{Columns: c.columns, Speedup: 8})
			got.want(t, "arrival,lifetime,workload,cpu,memory\n0,3.75,pod,500m,1024Mi\n0.5,,pod,2,512Mi\n", "run for ever (1 row", "2 pods in the busiest second")
			if got.Kubelets == nil || got.Load.Pods != 2 || got.Sweep.Rates[0] != 2 {
				t.Errorf("kubelets %v, load %+v, rates %v", got.Kubelets, got.Load, got.Sweep.Rates)
			}
		})
	}
}

const (
	gpuNodes = "sn,cpu_milli,memory_mib,gpu,model\nn1,8000,4096,0,\nn2,16000,8192,2,X1\nn3,16000,8192,2,X1\nn4,16000,8192,4,Big One\n"
	gpuPods  = `name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
a,1500,100,1,250,,LS,Running,0,1000,200
b,1000,,2,1000,X1|Big One,BE,Pending,100,300,
c,1000,100,4,1000,X1,BE,Failed,300,400,300
d,2000,100,0,0,,BE,Running,,,
e,2000,100,1,,Big One|X1,BE,Running,400,,400
`
)

func TestTheGPUPreset(t *testing.T) {
	got := mustImport(t, gpuPods, gpuNodes, Options{Preset: "alibaba-gpu", Speedup: 100})
	got.want(t, `arrival,lifetime,workload,cpu,memory,podstorm.io/gpu-milli
0,8,pod,1500m,100Mi,250
1,2,on-big-one-x1,1,,2000
3,1,on-x1,1,100Mi,4000
4,,on-big-one-x1,2,100Mi,1000
`, "left out (1 row, the first on line 5)", "requests none (1 row, the first on line 3)", "unschedulable (1 row, the first on line 4)", "Not used: name, qos, pod_phase.")

	pools := got.Cluster.Pools
	if gpus := pools[0].Resources[sharedGPU]; len(pools) != 3 || pools[0].Nodes != 2 || gpus.Value() != 2000 || pools[2].Labels[modelLabel] != "Big-One" {
		t.Errorf("the pools are %+v", pools)
	}
	terms := got.Templates["on-big-one-x1"].Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	if accepted := terms[0].MatchExpressions[0]; accepted.Key != modelLabel || !slices.Equal(accepted.Values, []string{"Big-One", "X1"}) {
		t.Errorf("the pods accept %+v", accepted)
	}
}

func TestAListWithoutTimesComesAtRateMax(t *testing.T) {
	got := mustImport(t, "name,cpu_milli,memory_mib,num_gpu,gpu_milli\nb,2000,100,2,1000\na,1000,100,1,1000\n", gpuNodes, Options{Preset: "alibaba-gpu"})
	got.want(t, "arrival,lifetime,workload,cpu,memory,nvidia.com/gpu\n0,,pod,2,100Mi,2\n0,,pod,1,100Mi,1\n", "at rate max")
	if got.Kubelets != nil || got.Sweep.Rates[0].String() != "max" {
		t.Errorf("kubelets %v, rates %v", got.Kubelets, got.Sweep.Rates)
	}
}

func TestAMadeUpClusterHoldsThePeakAndTheReplayIsShort(t *testing.T) {
	// Twelve pods of 3 cores run at once, and later four.
	got := mustImport(t, "arrival,lifetime,cpu\n"+strings.Repeat("0,100,3\n", 12)+strings.Repeat("6000,100,3\n", 4), "", Options{})
	if pool := got.Cluster.Pools[0]; pool.Nodes != 12 || pool.Resources.Cpu().Value() != 6 || !strings.HasSuffix(got.rows, "\n60,1,pod,3\n") {
		t.Errorf("%d nodes of %v for\n%s", pool.Nodes, pool.Resources.Cpu(), got.rows)
	}
}

func TestASpreadsheetsDatesAreDays(t *testing.T) {
	got := mustImport(t, "created;finished;cpu\n45720,25;45720,5;1\n45721;45722;2\n", "", Options{Columns: []string{"arrival=created:d"}, Speedup: 3600})
	got.want(t, "arrival,lifetime,workload,cpu\n0,6,pod,1\n18,24,pod,2\n", "1 pod in the busiest second")
}

func TestAccentsNameOneZoneHoweverTheyAreStored(t *testing.T) {
	got := mustImport(t, "arrival,cpu\n0,1\n", "cpu,memory,zone\n4,8Gi,Z\u00fcrich\n4,8Gi,Zu\u0308rich\n4,8Gi,Zurich\n", Options{})
	if pools := got.Cluster.Pools; len(pools) != 2 || pools[0].Nodes != 2 {
		t.Errorf("the pools are %+v", pools)
	}
}

func TestProblemsNameThePlaceAndTheCure(t *testing.T) {
	const fine = "arrival,cpu\n0,1\n1,1\n"
	for _, c := range []struct {
		pods, nodes string
		Options
		want string
	}{
		{"when,cpu\n0,1\n", "", Options{}, `pods.csv:1: no column is known to be the arrival among ["when" "cpu"]: name it with --column arrival=HEADER`},
		{"arrival,cpu %\n0,1\n1,5000000\n", "", Options{}, `pods.csv:3: column "cpu %": "5000000" is more than 4096 cores, as a bare number is in %`},
		{"arrival,size\n0,1\n", "", Options{}, "no column is known to be a request"},
		{"arrival,cpu,vcpus\n0,1,2\n", "", Options{}, `column "vcpus": this and "cpu" could both be the cpu: choose one with --column cpu=HEADER`},
		{"arrival,cpu\n", "", Options{}, "no row has a pod"},
		{"arrival,memory\n0,512\n", "", Options{}, `pods.csv:2: column "memory": "512" is less than 1Mi, as a bare number is in bytes: give the column's unit with --column memory=HEADER:UNIT`},
		{"arrival,end,cpu\n5,4,1\n", "", Options{}, `pods.csv:2: column "end": "4" is before the pod's arrival`},
		{"arrival;cpu\n1,000;1\n2;1\n", "", Options{}, `pods.csv:2: column "arrival": "1,000" is ambiguous, as ',' may mark the decimals or the thousands: add --decimal`},
		{"arrival,gpu,part\n0,1,250\n", "", Options{Columns: []string{"gpu-share=part"}}, "is more than one GPU"},
		{"arrival,gpu,part\n0,2,0.5\n", "", Options{Columns: []string{"gpu-share=part"}}, `pods.csv:2: column "part": "0.5" is a share of one GPU`},
		{"created,cpu\n45720.4166667,1\n45721.5,1\n", "", Options{}, `pods.csv: column "created": numbers such as 45720 may be seconds, or the days`},
		{"name,arrival,cpu\na,1,1\nb,2,1\nTotal:,3,2\n", "", Options{}, `pods.csv:4: "Total:" looks like a row of totals`},
		{fine, "name,cpu,memory\na,4,8Gi\nb,4,8Gi\nGrand Total,8,16Gi\n", Options{}, `nodes.csv:4: "Grand Total" looks like a row of totals`},
		{fine, "", Options{Columns: []string{"cpu=cores"}}, `there is no column "cores"`},
		{fine, "", Options{Columns: []string{"cpus=cpu"}}, `did you mean "cpu"`},
		{fine, "", Options{Columns: []string{"cpu=cpu:Gi"}}, `there is no unit "Gi"`},
		{fine, "", Options{Preset: "alibaba"}, "alibaba-gpu"},
		{fine, "", Options{Speedup: 0.001}, "raise --speedup"},
		{fine, "", Options{Speedup: 1e7}, "lower --speedup"},
		{fine, "cpu,memory,zone\n4,8Gi,west\n4,8Gi,West\n", Options{}, `nodes.csv:3: column "zone": "West" differs only in case from "west"`},
		{fine, "cpu,memory\n4,\n", Options{}, `nodes.csv:2: column "memory": the node has no memory`},
		{gpuNodes, gpuNodes, Options{Preset: "alibaba-gpu"}, `pods.csv:1: there is no column "num_gpu"`},
		{gpuPods, gpuPods, Options{Preset: "alibaba-gpu"}, `nodes.csv:1: there is no column "gpu"`},
	} {
		if _, err := importText(t, c.pods, c.nodes, c.Options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.pods, err, c.want)
		}
	}
}

func TestTheSorterAgreesWithAStableSort(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s, err := newSorter(dir, rapid.IntRange(1, 9).Draw(t, "run"))
		if err != nil {
			t.Fatal(err)
		}
		defer s.close()
		var got, want []pod
		for i, at := range rapid.SliceOf(rapid.Int64Range(-9, 9)).Draw(t, "arrivals") {
			n := int64(i)
			want = append(want, pod{time.Duration(at), time.Duration(-n), n, 2 * n, amounts{3 * n, 4 * n, 5 * n, 6 * n}})
			s.add(want[i])
		}
		slices.SortStableFunc(want, func(a, b pod) int { return int(a.at - b.at) })
		if err := s.each(func(p pod) error { got = append(got, p); return nil }); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

// FuzzImport wants whatever is accepted to be a profile that loads, with a pod for each row.
func FuzzImport(f *testing.F) {
	f.Add(gpuPods, gpuNodes, true)
	f.Add("Submit Time (ms);runtime;cpu;memory;gpu\n10;0,5;500m;1Gi;0,5\n4;;2;512Mi;\n", "", false)
	f.Add("created,end,cpu,gpu type\n2025-01-31 10:00,2025-02-01,1,a|b\n", "cpu,memory,zone,gpu type\n4,8Gi,west,a\n", false)
	f.Fuzz(func(t *testing.T, pods, nodes string, preset bool) {
		var o Options
		if preset {
			o.Preset = "alibaba-gpu"
		}
		if got, err := importText(t, pods, nodes, o); err == nil && got.Load.Pods != strings.Count(got.rows, "\n")-1 {
			t.Fatalf("%d pods for\n%s", got.Load.Pods, got.rows)
		}
	})
}
