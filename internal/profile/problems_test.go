package profile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

func pool(keys string) string { return "cluster: {pools: [{nodes: 10, " + keys + "}]}" }

func placed(keys string) string { return "cluster: {pools: [{nodes: 10}], placed: [{" + keys + "}]}" }

func podSpec(keys string) string {
	return "templates: {web: {kind: Pod, spec: {containers: [{name: c, image: i}], " + keys + "}}}"
}

func annotated(keys string) string {
	return "templates: {web: {kind: Pod, metadata: {annotations: {" + keys + "}}, spec: {containers: [{name: c, image: i}]}}}"
}

func container(keys string) string {
	return "templates: {web: {kind: Pod, spec: {containers: [{name: c, image: i, " + keys + "}]}}}"
}

// Each line makes exactly one problem in the minimal profile.
var problemCases = []struct{ line, want string }{
	{"name: a/b", "name: use up to 63"},
	{"repeats: 0", "repeats: 0 is out of range"},
	{"repaets: 2", `did you mean "repeats"?`},
	{"cluster: {pools: []}", "cluster.pools: needs at least one entry"},
	{"cluster: {pools: [{}]}", "cluster.pools[0].nodes: is missing"},
	{"cluster: {pools: [{nodes: -1}]}", "-1 is out of range"},
	{"cluster: {pools: [{nodes: many}]}", "expected a whole number"},
	{"cluster: {pools: [{node: 5}]}", `did you mean "nodes"?`},
	{"cluster: {pools: [{nodes: 60000}, {nodes: 60000}]}", "add up to 120000 nodes"},
	{"cluster: {pools: [{name: a, nodes: 1}, {name: a, nodes: 1}]}", "pools[1].name: a appears twice"},
	{"cluster: {pools: [" + strings.Repeat("{nodes: 1}, ", 50001) + "]}\nsweep: {nodes: 60000}", "has 50001 entries"},
	{pool("name: Big"), "cannot name pods or nodes"},
	{pool("maxPods: 1000001"), "maxPods: 1000001 is out of range"},
	{pool("resources: {memory: 32}"), "less than 1Mi"},
	{pool("resources: {cpu: 2Pi}"), "too much"},
	{pool("resources: {cpu: -1}"), "negative"},
	{pool("resources: {memroy: 1Gi}"), `did you mean "memory"?`},
	{pool("resources: {pods: 30}"), "set maxPods"},
	{pool("resources: {nvidia.com/gpu: 0.5}"), "whole units"},
	{"cluster: {pools: [{nodes: 1}, {nodes: 0}]}", "pools[1].nodes: a pool of 0 nodes must be able to grow"},
	{"cluster: {pools: [{nodes: 0, autoscale: {max: 2}}]}", "every pool has 0 nodes"},
	{"cluster: {pools: [{nodes: 9999999999}]}", "9999999999 is out of range"},
	{pool("names: [a]"), "names: has 1 entries for 10 nodes"},
	{"cluster: {pools: [{nodes: 1, names: [Ab]}]}", `names[0]: "Ab" cannot name a node`},
	{"cluster: {pools: [{nodes: 1, names: [" + strings.Repeat("a", 64) + "]}]}", "too long for the label kubernetes.io/hostname"},
	{"cluster: {pools: [{nodes: 1, names: [a]}, {nodes: 1, names: [a]}]}", "pools[1].names[0]: a appears twice"},
	{"cluster: {pools: [{nodes: 1, names: [pool1-00001]}]}", "pool pool1 gives this name to one of its own nodes"},
	{pool("nodeLabels: {rack: [a]}"), "nodeLabels.rack: has 1 entries for 10 nodes"},
	{pool("nodeLabels: {topology.kubernetes.io/zone: [a]}"), "or set zones: []"},
	{pool("labels: {rack: a}, nodeLabels: {rack: [a]}"), "labels has this key too"},
	{"cluster: {pools: [{nodes: 1, nodeLabels: {rack: [a b]}}]}", `nodeLabels.rack[0]: "a b" cannot be a label's value`},
	{pool("withoutLabels: [podstorm.io/pool]"), "there is no default label"},
	{pool("labels: {kubernetes.io/os: windows}, withoutLabels: [kubernetes.io/os]"), "the pool also sets this label"},
	{pool(`labels: {a: "{number}"}`), "labels.a: Invalid value"},
	{pool(`imagesOn: {"a:1": [0]}`), "the pool has no such image"},
	{pool(`images: {"a:1": 1Mi}, imagesOn: {"a:1": [10]}`), "pool pool1 has no node 10"},
	{placed("template: web, on: [0, 10, 11]"), "on[1]: pool pool1 has no node 10: it has 10, numbered from 0"},
	{placed("template: web, on: []"), "on: needs at least one"},
	{placed("template: web, on: [0], pods: 1"), "just one of pods (a total), perNode and on"},
	{"cluster: {pools: [{nodes: 1}, {nodes: 1}], placed: [{template: web, on: [0]}]}", "name just that one"},
	{pool("zones: [a, a]"), "zones[1]: a appears twice"},
	{pool("zones: [us east]"), "cannot name a zone"},
	{pool("labels: {topology.kubernetes.io/zone: a}"), "comes from the pool's zones"},
	{pool("labels: {a: b c}"), "labels.a: Invalid value"},
	{pool("taints: [{key: a, effect: Never}]"), "taints[0].effect: Unsupported value"},
	{placed("template: wbe, pods: 1"), `did you mean "web"?`},
	{placed("template: web"), "just one of pods (a total), perNode and on"},
	{placed("template: web, pods: 1, perNode: 1"), "just one of pods (a total), perNode and on"},
	{placed("template: web, pods: 0"), "pods: 0 is out of range"},
	{placed("template: web, perNode: 0"), "perNode: 0 is out of range"},
	{placed("template: web, pods: 1, pools: [gpu]"), `there is no pool "gpu"`},
	{"kubelets: {pullRate: 100}", "kubelets.pullRate: 100 is out of range: give the bytes that a node pulls in a second"},
	{"kubelets: {imageSize: 2Pi}", "kubelets.imageSize: 2Pi is out of range"},
	{"kubelets: {startTime: -1s}", "kubelets.startTime: -1s is out of range"},
	{"kubelets: {startTime: 1}", "a duration with its unit"},
	{"kubelets: {pulRate: 1Gi}", `did you mean "pullRate"?`},
	{"workloads: [{template: web, lifetime: 5s}]", "workloads[0].lifetime: only kubelets end pods: add kubelets: {}"},
	{"workloads: [{template: web, lifetime: 5}]", `workloads[0].lifetime: "5" is not a length of time`},
	{"workloads: [{template: web, failShare: 5}]", "failShare: 5 is out of range: give 0 to 1"},
	{"workloads: [{template: web, failShare: 0.5}]", "failShare: pods fail only at the end of a lifetime"},
	{annotated("podstorm.io/lifetime: 5s"), "only kubelets end pods"},
	{annotated("podstorm.io/stop-time: 5s..1s"), "put the shorter time first"},
	{annotated("podstorm.io/already-running: true"), "skips the start"},
	{"templates: {}", "templates: needs at least one"},
	{"templates: {web: {}}", "give a manifest"},
	{"templates: {web: {kind: Job}}", "use one of Deployment, Pod"},
	{"templates: {web: {kind: Pod, spec: {}}}", "spec.containers: Required value"},
	{"templates: {web: {kind: Pod, apiVersion: v2, spec: {containers: [{name: c, image: i}]}}}", "use v1"},
	{container("resources: {requests: {cpu: 2}, limits: {cpu: 1}}"), "resources.requests: Invalid value"},
	{container("resources: {requests: {memory: 512m}}"), "less than 1Mi"},
	{container("resources: {request: {cpu: 1}}"), `did you mean "requests"?`},
	{container("nodeSelector: {a: b}"), "move it under spec"},
	{podSpec("nodeName: a"), "bypasses the scheduler"},
	{podSpec("priorityClassName: high"), "no PriorityClass with name high"},
	{podSpec("volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"), `has no claim "c": declare it under objects`},
	{podSpec("volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]"), "the run would measure how soon fakeapi"},
	{pool("images: {nginx: 100Mi}"), "write nginx:latest"},
	{pool(`images: {"nginx:1": 100}`), "give the image's size"},
	{pool("volumeLimits: {EBS: 25}"), "cannot name a CSI driver"},
	{"objects: [{kind: Servise}]", `did you mean "Service"?`},
	{"objects: [{file: gone.yaml}]", "objects[0].file"},
	{"objects: [{kind: Namespace, metadata: {name: default}}]", "has this namespace already"},
	{"objects: [{kind: PriorityClass, metadata: {name: a}, valeu: 1}]", `did you mean "value"?`},
	{"objects: [{kind: PriorityClass, metadata: {name: a}}, {kind: PriorityClass, metadata: {name: a}}]", "PriorityClass a appears twice"},
	{"scheduler: {commands: {mine: []}}", "give the program"},
	{"scheduler: {commands: {mine: [a]}}", "set load.warmup"},
	{"scheduler: {commands: {schedworker: [a]}}", "another scheduler has this name"},
	{"scheduler: {configs: {a/b: {}}}", "use up to 63"},
	{"scheduler: {configs: {a: {percentageOfNodesToScore: 101}}}", "scheduler.configs.a.percentageOfNodesToScore"},
	{"workloads: [{template: web, variants: 10001}]", "variants: 10001 is out of range"},
	{"workloads: []", "workloads: needs at least one"},
	{"workloads: [{weight: 1}]", "template: is missing"},
	{"workloads: [{template: api}]", `there is no template "api": use one of web`},
	{"workloads: [{template: web}, {template: web}]", "give each workload its own name"},
	{"workloads: [{template: web, weight: 0}]", "weight: 0 is out of range"},
	{"workloads: [{template: web, weight: 1000000}, {template: web, name: b}]", "add up to 1000001"},
	{"workloads: [{template: web, expect: waits}]", `did you mean "wait"?`},
	{"load: {}", "load.pods: is missing"},
	{"load: {pods: 5000001}", "give 1 to 5000000"},
	{"load: {pods: 1, rate: 5}", "move it under sweep"},
	{"load: {pods: 1, warmup: -1}", "warmup: -1 is out of range"},
	{"load: {pods: 1, backlog: 0}", "backlog: 0 is out of range"},
	{"load: {pods: 1, timeout: 0s}", "timeout: 0s is out of range"},
	{"load: {pods: 1, duration: -1s}", "duration: -1s is out of range"},
	{"load: {duration: 1s}", "rate max needs a number of pods"},
	{"load: {duration: 1s}\nsweep: {rate: 0.1}", "no pod arrives"},
	{"load: {duration: 1h}\nsweep: {rate: 10000}", "more than 5000000 pods"},
	{"load: {pods: 864}\nsweep: {rate: 0.01}", "24h or more"},
	{"load: {pods: 9, arrival: {shape: poison}}", `did you mean "poisson"?`},
	{"load: {pods: 9, arrival: {shape: poisson}}", "poisson needs a fixed rate"},
	{"load: {pods: 9, arrival: {from: 1}}", "only a ramp"},
	{"load: {pods: 9, arrival: {size: 1}}", "only bursts"},
	{"load: {pods: 9, arrival: {shape: ramp, from: 100}}\nsweep: {rate: 1}", "multiple of the mean"},
	{"load: {pods: 9, arrival: {shape: bursts}}\nsweep: {rate: 1}", "size: is missing"},
	{"load: {pods: 9, arrival: {shape: bursts, size: 9}}\nsweep: {rate: 1}", "come in one burst"},
	{"sweep: {nodes: []}", "has 0 values"},
	{"sweep: {nodes: [5, 5]}", "nodes[1]: 5 appears twice"},
	{"sweep: {nodes: 100001}", "give 1 to 100000"},
	{"cluster: {pools: [{nodes: 1}, {nodes: 1}]}\nsweep: {nodes: 1}", "too few for 2 pools"},
	{"sweep: {percentageOfNodesToScore: 101}", "give 0 to 100"},
	{"sweep: {rate: 0}", "is not a rate"},
	{"sweep: {workers: 65}", "out of range"},
	{"sweep: {scheduler: kube-sheduler}", `did you mean "kube-scheduler"?`},
	{"sweep: {nodes: [1, 2]}\nrepeats: 5001", "more than 10000 cells"},
	{"---\nname: b", "one YAML document"},
}

func TestEachSlipIsOneProblemWithItsLine(t *testing.T) {
	for _, c := range problemCases {
		_, err := loadText(with(c.line), Overrides{})
		var line, column int
		got := fmt.Sprint(err)
		if _, scanErr := fmt.Sscanf(got, "p.yaml:%d:%d:", &line, &column); scanErr != nil || !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%.200s\ngot  %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, err := loadFiles(t, map[string]string{
		"p.yaml": with(pool("maxPod: 30"), "templates: {web: {file: web.yaml}, api: {file: api.yaml}}", "workloads: [{template: wbe}]", "load: {pods: lots}"),
		"web.yaml": `kind: Deployment
spec:
  template:
    spec:
      containers:
        - name: Web
          image: i
`,
	}, Overrides{Percentages: []int{200}, Rates: []sweep.Rate{5}})
	want := []string{
		"--percentage: 200 is out of range: give 0 to 100",
		`p.yaml:1:31: cluster.pools[0]: unknown key "maxPod": did you mean "maxPods"?`,
		"p.yaml:2:48: templates.api.file: api.yaml: no such file or directory",
		`p.yaml:3:24: workloads[0].template: there is no template "wbe": did you mean "web"?`,
		`p.yaml:4:14: load.pods: found "lots", but expected a whole number`,
		`web.yaml:6:17: spec.template.spec.containers[0].name: Invalid value: "Web"`,
	}
	got := strings.Split(fmt.Sprint(err), "\n")
	for i := range want {
		if len(got) != len(want) || !strings.HasPrefix(got[i], want[i]) {
			t.Fatalf("got\n%v\nwant\n%s", err, strings.Join(want, "\n"))
		}
	}
}

func TestWhatIsNoProfile(t *testing.T) {
	for text, want := range map[string]string{"# nothing\n": "the file is empty", "kind: Pod": "a Kubernetes manifest", "- a": "found a list"} {
		if _, err := loadText(text, Overrides{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
