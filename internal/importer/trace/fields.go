package trace

import (
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/csvfile"
)

// field is something that a column can hold.
type field struct {
	name string
	// aliases are the keys of other headers that mean it.
	aliases string
	// units is nil for text. unit is that of a bare number, unless the header or a mapping has another.
	units *csvfile.Units
	unit  string
}

var (
	arrival = &field{"arrival", "arrivaltime arrived submit submittime submitted submittedat submissiontime created createdat creationtime creationtimestamp timestamp time", csvfile.Time, "s"}
	start   = &field{"start", "starttime started startedat scheduledtime scheduledat", csvfile.Time, "s"}
	end     = &field{"end", "endtime ended endedat finish finished finishtime finishedat completed completedat completiontime deleted deletedat deletiontime deletiontimestamp", csvfile.Time, "s"}
	life    = &field{"lifetime", "duration runtime", csvfile.Time, "s"}
	cpu     = &field{"cpu", "cpus vcpu vcpus cores numcpu numcpus", csvfile.Count, "cores"}
	memory  = &field{"memory", "mem ram", csvfile.Bytes, "bytes"}
	storage = &field{"storage", "ephemeralstorage", csvfile.Bytes, "bytes"}
	gpu     = &field{"gpu", "gpus numgpu numgpus nvidiacomgpu", csvfile.Count, "whole"}
	share   = &field{"gpu-share", "", csvfile.Count, "whole"}
	model   = &field{"gpu-model", "gpumodels gputype", nil, ""}
	zone    = &field{"zone", "", nil, ""}

	podFields  = []*field{arrival, start, end, life, cpu, memory, storage, gpu, share, model}
	nodeFields = []*field{cpu, memory, storage, gpu, model, zone}
)

// amounts are what a pod requests or a node offers, in the units of a tracefile.Row.
type amounts [4]int64

const gpuIndex = 3

var (
	amountFields = [len(amounts{})]*field{cpu, memory, storage, gpuIndex: gpu}
	amountNames  = [len(amounts{})]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, gpuIndex: "nvidia.com/gpu"}
)

var withoutRequest = strings.NewReplacer("requested", "", "requests", "", "request", "", "req", "")

// recognize says whether a header names the field, as cpu, CPU request and cpu_milli do, and gives any unit in it.
func (f *field) recognize(header string) (unit string, is bool) {
	key := withoutRequest.Replace(csvfile.Key(header))
	for alias := range strings.FieldsSeq(csvfile.Key(f.name) + " " + f.aliases) {
		if rest, found := strings.CutPrefix(key, alias); found && (rest == "" || f.hasUnit(rest)) {
			return rest, true
		}
	}
	return "", false
}

// unitAtEnd finds that of "Wait (ms)", "rssMiB" or "hours". A header of one letter is a name.
func (f *field) unitAtEnd(header string) string {
	words := strings.FieldsFunc(header, func(r rune) bool { return !unicode.IsLetter(r) && r != '%' })
	if len(words) == 0 || len(words) == 1 && len(words[0]) == 1 {
		return ""
	}
	last, afterLower := words[len(words)-1], false
	for i, r := range last {
		if (i == 0 || afterLower && unicode.IsUpper(r)) && f.hasUnit(last[i:]) {
			return last[i:]
		}
		afterLower = unicode.IsLower(r)
	}
	return ""
}

func (f *field) hasUnit(name string) bool { return f.units != nil && f.units.Size(name) > 0 }

// preset maps the columns of a public trace.
type preset struct {
	pods, nodes []string
	// optional are the fields that some of its pod lists lack.
	optional []*field
}

var presets = map[string]preset{
	"alibaba-gpu": {
		pods: []string{
			"arrival=creation_time", "start=scheduled_time", "end=deletion_time",
			"cpu=cpu_milli", "memory=memory_mib", "gpu=num_gpu", "gpu-share=gpu_milli", "gpu-model=gpu_spec",
		},
		nodes:    []string{"cpu=cpu_milli", "memory=memory_mib", "gpu=gpu", "gpu-model=model"},
		optional: []*field{arrival, start, end, model},
	},
}
