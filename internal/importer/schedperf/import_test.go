package schedperf

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// files are a folder, by path.
type files map[string]string

func (f files) read(path string, _ int64) ([]byte, error) {
	if text, found := f[path]; found {
		return []byte(text), nil
	}
	return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
}

const (
	containers = "containers: [{name: c, image: pause}]"
	capacity   = "status: {capacity: {cpu: 2, memory: 4Gi, pods: 30}}"
	someNodes  = "- {opcode: createNodes, count: 3}\n"
	measured   = "- {opcode: createPods, count: 4, collectMetrics: true}\n"
)

var common = files{
	"red.yaml":     "metadata: {labels: {color: red}}\nspec: {" + containers + "}",
	"blue.yaml":    "metadata: {labels: {color: blue}}\nspec: {" + containers + "}",
	"service.yaml": "kind: Service\nmetadata: {generateName: front-}\nspec: {selector: {color: red}, ports: [{port: 80}]}",
}

// config has its first op on line 4. More keys of the test case may follow the ops.
func config(ops string) string {
	return "- name: Case\n  workloads: [{name: small, params: {few: 2, pause: 3s, word: x}}]\n  workloadTemplate:\n  " +
		strings.ReplaceAll(ops, "\n", "\n  ")
}

func importOps(ops string, beside files) (importer.Draft, error) {
	folder := maps.Clone(common)
	folder["perf.yaml"] = config(ops)
	maps.Copy(folder, beside)
	file, err := open("perf.yaml", folder.read)
	if err != nil {
		return importer.Draft{}, err
	}
	return file.Import("Case/small")
}

// imported is a draft, and what a run makes of its text.
type imported struct {
	importer.Draft
	loaded *profile.Profile
	cell   *scenario.Scenario
}

func mustImport(t *testing.T, ops string, beside files) imported {
	t.Helper()
	draft, err := importOps(ops, beside)
	if err != nil {
		t.Fatal(err)
	}
	text, err := draft.Text()
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := profile.LoadResolved(text)
	if err != nil {
		t.Fatal(err)
	}
	cell, err := scenario.Build(loaded, loaded.Cells()[0])
	if err != nil {
		t.Fatal(err)
	}
	return imported{draft, loaded, cell}
}

// has compares one section of the written profile with YAML.
func (im imported) has(t *testing.T, section, want string) {
	t.Helper()
	text, _ := im.Text()
	var written map[string]any
	var wanted any
	if err := yaml.Unmarshal(text, &written); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wanted, written[section]); diff != "" {
		t.Errorf("%s (-want +got):\n%s", section, diff)
	}
}

func (im imported) notes(t *testing.T, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(im.Notes, "\n"), want) {
		t.Errorf("no note has %q: %q", want, im.Notes)
	}
}

func (im imported) labels(t *testing.T, key string, want ...string) {
	t.Helper()
	var got []string
	for _, node := range im.cell.Nodes {
		got = append(got, node.Labels[key])
	}
	if !slices.Equal(got, want) {
		t.Errorf("nodes have %s %q, want %q", key, got, want)
	}
}

func TestDefaultsAreUpstreams(t *testing.T) {
	im := mustImport(t, someNodes+"- {opcode: createPods, countParam: $few}\n"+measured, nil)
	im.has(t, "cluster", `{pools: [{name: default, nodes: 3, resources: {cpu: "4", memory: 32Gi}, maxPods: 110, zones: []}]}`)
	im.has(t, "prepare", "[{do: createPods, template: default, count: 2}]")
	im.has(t, "workloads", "[{template: default-2}]")
	im.has(t, "load", "{pods: 4}")
	im.labels(t, corev1.LabelTopologyZone, "", "", "")
	pod := im.loaded.Templates["default-2"]
	if requests := pod.Spec.Containers[0].Resources.Requests; pod.Namespace != "namespace-2" || requests.Cpu().String() != "100m" || requests.Memory().String() != "500Mi" {
		t.Errorf("the measured pod is in %s and requests %v", pod.Namespace, requests)
	}
	if point := im.loaded.Cells()[0]; im.loaded.Configures(point) {
		t.Error("a configuration would give kube-scheduler its client limit")
	}
}

func TestOpsBecomeSteps(t *testing.T) {
	im := mustImport(t, someNodes+`- {opcode: createAny, namespace: shop, templatePath: service.yaml}
- {opcode: createNamespaces, prefix: team, countParam: $few, namespaceTemplatePath: team.yaml}
- {opcode: createPodSets, namespacePrefix: team, countParam: $few, createPodsOp: {opcode: createPods, count: 3, countMultiplierParam: $few}}
- {opcode: createPods, count: 5, podTemplatePath: held.yaml, skipWaitToCompletion: true}
- {opcode: createPods, count: 1, namespace: shop, podTemplatePath: blue.yaml, skipWaitToCompletion: true}
- {opcode: createPods, count: 2, namespace: shop}
- {opcode: createPods, count: 0}
- {opcode: barrier, stageRequirement: Attempted}
- {opcode: barrier, labelSelector: {color: blue}}
- {opcode: sleep, durationParam: $pause}
- {opcode: deletePods, namespace: namespace-5, deletePodsPerSecond: 20, skipWaitToCompletion: true}
- {opcode: deletePods, namespace: shop, labelSelector: {color: blue}}
- {opcode: createNodes, count: 2}
`+measured+"- {opcode: deletePods, namespace: shop}\ndefaultPodTemplatePath: red.yaml", files{
		"team.yaml": "metadata: {labels: {tier: gold}}",
		"held.yaml": "metadata: {finalizers: [example.com/hold]}\nspec: {" + containers + "}",
	})
	im.has(t, "prepare", `
- {do: createPods, template: red, count: 6, namespaces: [team-0, team-1]}
- {do: createPods, template: held, count: 5, until: created, finalizers: [example.com/hold]}
- {do: createPods, template: blue, count: 1, until: created}
- {do: createPods, template: red-2, count: 2}
- {do: barrier, until: attempted}
- {do: barrier, namespaces: [shop]}
- {do: sleep, for: 3s}
- {do: deletePods, namespace: namespace-5, perSecond: 20, background: true}
- {do: deletePods, namespace: shop, template: blue}
- {do: join, pool: default-2, count: 2}`)
	im.has(t, "objects", `
- {apiVersion: v1, kind: Service, metadata: {name: front-1-0, namespace: shop}, spec: {selector: {color: red}, ports: [{port: 80}]}}
- {apiVersion: v1, kind: Namespace, metadata: {name: team-0, labels: {tier: gold}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: team-1, labels: {tier: gold}}}`)
	if got := im.loaded.Templates["held"].Namespace; got != "namespace-5" || len(im.cell.Nodes) != 3 {
		t.Errorf("each set counts as an op, and late nodes join: got %s and %d nodes", got, len(im.cell.Nodes))
	}
	im.notes(t, "left out, as they change no figure: deletePods")
	im.notes(t, "a bound pod with a grace period stays")
	im.notes(t, "have no effect here: word.")
}

func TestASelectorSparesThePodsOfChurn(t *testing.T) {
	im := mustImport(t, someNodes+`- {opcode: churn, namespace: a, templatePaths: [pod.yaml]}
- {opcode: createPods, count: 1, namespace: a, podTemplatePath: red.yaml}
- {opcode: deletePods, namespace: a, labelSelector: {color: red}}
`+measured, files{"pod.yaml": "kind: Pod\nspec: {" + containers + "}"})
	if step := im.loaded.Prepare[2]; step.Do != profile.DeletePods || step.Template != "red" {
		t.Errorf("got %+v", step)
	}
	im.notes(t, "Churn first acts after 500ms")
}

func TestAnObjectCreatedAfterPodsIsAStep(t *testing.T) {
	im := mustImport(t, someNodes+`- {opcode: createAny, templatePath: pod.yaml, namespace: shop}
- {opcode: createAny, templatePath: service.yaml, namespace: shop}
- {opcode: createAny, templatePath: node.yaml}
`+measured, files{"pod.yaml": "kind: Pod\nspec: {" + containers + "}", "node.yaml": "kind: Node\nmetadata: {name: late}\n" + capacity})
	var got []string
	for _, step := range im.loaded.Prepare {
		got = append(got, string(step.Do))
		for _, made := range step.Objects {
			got = append(got, made.GetName())
		}
	}
	if want := []string{"createPods", "create", "front-2-0", "create", "late"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChurnBecomesACycleAndABarePriorityGetsAClass(t *testing.T) {
	im := mustImport(t, someNodes+`- {opcode: churn, mode: recreate, number: 2, templatePaths: [urgent.yaml, node.yaml, service.yaml]}
- {opcode: churn, number: 7, intervalMilliseconds: 20, namespace: shop, templatePaths: [service.yaml]}
- {opcode: createPods, count: 1, podTemplatePath: meek.yaml}
- {opcode: createPods, count: 1, podTemplatePath: urgent.yaml, collectMetrics: true}`, files{
		"urgent.yaml": "kind: Pod\nspec: {priority: 10, priorityClassName: ignored, " + containers + "}",
		"meek.yaml":   "spec: {priority: -5, preemptionPolicy: Never, " + containers + "}",
		"node.yaml":   "kind: Node\nmetadata: {generateName: spare-}\n" + capacity,
	})
	first, second := im.loaded.Prepare[0], im.loaded.Prepare[1]
	got := fmt.Sprintln(first.Do, first.Keep, first.Count, first.Every.Duration, first.Objects[0].GetNamespace(), first.Objects[1].GetName(),
		second.Keep, second.Count, second.Every.Duration, second.Objects[0].GetNamespace())
	if want := "cycle 2 0 500ms namespace-1 spare 0 7 20ms shop\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	urgent, meek := im.loaded.Stored("urgent").Spec, im.loaded.Stored("meek").Spec
	if *urgent.Priority != 10 || *meek.Priority != -5 || *meek.PreemptionPolicy != corev1.PreemptNever || len(im.loaded.Objects) != 2 {
		t.Errorf("got priorities %d and %d (%s), with %d objects", *urgent.Priority, *meek.Priority, *meek.PreemptionPolicy, len(im.loaded.Objects))
	}
}

func TestWhatIsMeasured(t *testing.T) {
	im := mustImport(t, someNodes+`- {opcode: startCollectingMetrics, name: m, namespaces: [a, b], labelSelector: {color: red}}
- {opcode: createPods, count: 1, namespace: a, podTemplatePath: blue.yaml}
- {opcode: createPods, count: 2, namespace: c, podTemplatePath: red.yaml}
- {opcode: createPods, count: 3, namespace: a, podTemplatePath: red.yaml, skipWaitToCompletion: true}
- {opcode: createPods, count: 4, namespace: a, podTemplatePath: red.yaml}
- {opcode: createPods, count: 5, namespace: b, podTemplatePath: red.yaml, skipWaitToCompletion: true}
- {opcode: barrier, namespaces: [a]}
- {opcode: stopCollectingMetrics}`, nil)
	im.has(t, "prepare", "[{do: createPods, template: blue, count: 1}, {do: createPods, template: red, count: 2}]")
	im.has(t, "workloads", "[{template: red-2, pods: 3}, {template: red-2, name: red-2-2, pods: 4}, {template: red-3, pods: 5, expect: wait}]")
	im.has(t, "load", "{order: listed}")
	im.notes(t, "one storm")

	im = mustImport(t, someNodes+"- {opcode: createPods, count: 10, steadyState: true, durationParam: $pause, collectMetrics: true}", nil)
	im.has(t, "load", "{pods: 3000, backlog: 10, churn: true}")
	im.notes(t, "3000 pods instead of 3s")

	text := config(someNodes + "- {opcode: createPods, count: 10, steadyStateParam: $word, duration: 1s, collectMetrics: true}")
	im = mustImport(t, "", files{"perf.yaml": strings.Replace(text, "word: x", "word: true", 1)})
	im.has(t, "load", "{pods: 1000, backlog: 10, churn: true}")

	// The nodes that would let them bind come too late.
	im = mustImport(t, window+unseen+"- {opcode: stopCollectingMetrics}\n"+someNodes+"- {opcode: barrier}", nil)
	im.has(t, "workloads", "[{template: default, expect: wait}]")
}

func TestNodeStrategies(t *testing.T) {
	nodes := func(keys string) string { return "- {opcode: createNodes, count: 4, " + keys + "}\n" }
	im := mustImport(t, nodes("labelNodePrepareStrategy: {labelKey: topology.kubernetes.io/zone, labelValues: [p, q, r]}")+measured, nil)
	im.labels(t, corev1.LabelTopologyZone, "p", "q", "r", "p")

	im = mustImport(t, nodes("labelNodePrepareStrategy: {labelKey: topology.kubernetes.io/zone, labelValues: [p, p, q]}")+measured, nil)
	im.labels(t, corev1.LabelTopologyZone, "p", "p", "p", "q")
	im.notes(t, "one kind after another")

	im = mustImport(t, nodes("labelNodePrepareStrategy: {labelKey: rack, labelValues: [p, q]}, nodeTemplatePath: n.yaml")+measured,
		files{"n.yaml": "metadata: {name: 'n{{.Index}}', labels: {slot: 's{{.Index}}', topology.kubernetes.io/zone: 'z{{.Index}}'}}\n" + capacity})
	im.labels(t, "rack", "p", "q", "p", "q")
	im.labels(t, "slot", "s0", "s1", "s2", "s3")
	im.labels(t, corev1.LabelTopologyZone, "z0", "z1", "z2", "z3")
	im.labels(t, corev1.LabelHostname, "n0", "n1", "n2", "n3")

	im = mustImport(t, nodes("nodeTemplatePath: node-a.yaml")+measured, files{"node-a.yaml": "metadata: {labels: {kubernetes.io/hostname: same}}\n" + capacity})
	im.labels(t, corev1.LabelHostname, "a-00000", "a-00001", "a-00002", "a-00003")

	unique := "- {opcode: createNodes, count: 1, uniqueNodeLabelStrategy: {labelKey: id}}\n"
	im = mustImport(t, unique+unique+"- {opcode: createNodes, count: 1, uniqueNodeLabelStrategy: {labelKey: kubernetes.io/hostname}}\n"+measured, nil)
	im.labels(t, "id", "default-0", "default-2-0", "")

	im = mustImport(t, nodes(`nodeTemplatePath: big.yaml, nodeAllocatableStrategy: {
    nodeAllocatable: {pods: "0", attachable-volumes-csi-disk: "9"}, csiNodeAllocatable: {disk.example.com: {count: 9}}}`)+measured,
		files{"big.yaml": "spec: {unschedulable: true}\nstatus: {capacity: {cpu: 8, memory: 1Gi}, allocatable: {cpu: 7, pods: 5}}"})
	im.has(t, "cluster", `{pools: [{name: big, nodes: 4, resources: {cpu: "7", memory: "0"}, maxPods: 0, zones: [], cordoned: true, volumeLimits: {disk.example.com: 9}}]}`)
}

// Whichever form the profile takes, its pods must be those that the template gives.
func TestTemplatesKeepEveryRendering(t *testing.T) {
	for _, tc := range []struct {
		value            string
		count, templates int
		want             func(i int) string
	}{
		{"{{.Index}}", 300, 1, func(i int) string { return fmt.Sprint(i) }},
		{"{{.word}}-{{.Count}}-{{MultiplyInt .few 2}}", 9, 1, func(int) string { return "x-9-4" }},
		{"{{.given}}-{{Int .absent}}-{{JSON .absent | len}}", 2, 1, func(int) string { return "2-64-2" }},
		{"{{div .Index 4}}", 10, 3, func(i int) string { return fmt.Sprint(i / 4) }},
		{"{{Mod .Index .few}}", 6, 2, func(i int) string { return fmt.Sprint(i % 2) }},
		{"{{AddInt .Index 1}}", 3, 3, func(i int) string { return fmt.Sprint(i + 1) }},
		{`{{printf "%02d" .Index}}`, 12, 12, func(i int) string { return fmt.Sprintf("%02d", i) }},
		{"{{if eq .Index 5}}0{{else}}{{.Index}}{{end}}", 8, 7, func(i int) string { return strings.Replace(fmt.Sprint(i), "5", "0", 1) }},
	} {
		im := mustImport(t, someNodes+fmt.Sprintf("- {opcode: createPods, count: %d, podTemplatePath: p.yaml, templateParams: {word: $word, few: 2, given: $few|9, absent: $none|64}}\n", tc.count)+measured,
			files{"p.yaml": "metadata:\n  name: p{{.Index}}\n  labels:\n    k: v" + tc.value + "\nspec: {" + containers + "}"})
		var got, want []string
		for _, step := range im.loaded.Prepare {
			for i := range step.Count {
				got = append(got, profile.Numbered(im.loaded.Templates[step.Template], i).Labels["k"])
			}
		}
		for i := range tc.count {
			want = append(want, "v"+tc.want(i))
		}
		if templates := len(im.loaded.Templates) - 1; !slices.Equal(got, want) || templates != tc.templates {
			t.Errorf("%s: got %q from %d templates, want %q from %d", tc.value, got, templates, want, tc.templates)
		}
	}
}

func TestMeasuredPodsThatAlternateAreShuffled(t *testing.T) {
	im := mustImport(t, someNodes+"- {opcode: createPods, count: 90, podTemplatePath: p.yaml, collectMetrics: true}",
		files{"p.yaml": "metadata:\n  labels:\n    k: {{if mod .Index 3}}most{{else}}few{{end}}\nspec: {" + containers + "}"})
	im.has(t, "workloads", "[{template: p, weight: 1}, {template: p-2, weight: 2}]")
	im.has(t, "load", "{pods: 90}")
	im.notes(t, "shuffled")
}

func TestEachPodGetsItsOwnVolume(t *testing.T) {
	im := mustImport(t, someNodes+"- {opcode: createPods, count: 3, persistentVolumeTemplatePath: pv.yaml, persistentVolumeClaimTemplatePath: pvc.yaml}\n"+measured, files{
		"pv.yaml":  "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: disk.example.com}}",
		"pvc.yaml": "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
	})
	volumeOf, handleOf := map[string]string{}, map[string]string{}
	for _, made := range im.loaded.Objects {
		switch made := made.(type) {
		case *corev1.PersistentVolumeClaim:
			volumeOf[made.Name] = made.Spec.VolumeName
		case *corev1.PersistentVolume:
			handleOf[made.Name] = made.Spec.CSI.VolumeHandle
		}
	}
	disks := map[string]bool{}
	for _, step := range im.loaded.Prepare {
		for i := range step.Count {
			pod := profile.Numbered(im.loaded.Templates[step.Template], i)
			disks[handleOf[volumeOf[pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName]]] = true
		}
	}
	if len(disks) != 3 || disks[""] {
		t.Errorf("three pods have the disks %v", disks)
	}
}

func TestSettingsBesideTheOps(t *testing.T) {
	text := config(someNodes + measured + "SchedulerConfigPath: cfg/packing.yaml\nfeatureGates: {SchedulerQueueingHints: true, SidecarContainers: false}")
	text = strings.Replace(text, "name: small,", "Name: small, threshold: 250, featureGates: {SidecarContainers: true},", 1)
	im := mustImport(t, "", files{"perf.yaml": text, "../cfg/packing.yaml": `
percentageOfNodesToScore: 40
clientConnection: {qps: 7}
profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}]`})
	got := im.loaded.SchedulerConfig(im.loaded.Cells()[0])
	if *got.PercentageOfNodesToScore != 40 || got.ClientConnection.QPS >= 0 || *got.LeaderElection.LeaderElect ||
		!strings.Contains(string(got.Profiles[0].PluginConfig[0].Args.Raw), "MostAllocated") {
		t.Errorf("got %+v", got)
	}
	im.notes(t, "threshold 250")
	im.notes(t, "left out: SchedulerQueueingHints=true.")
}

func TestFieldNamesAreReadInAnyCase(t *testing.T) {
	im := mustImport(t, "- {OpCode: createNodes, CountParam: $few}\n- {opcode: createPods, COUNT: 3, collectmetrics: true, PodTemplatePath: p.yaml}",
		files{"p.yaml": "Spec: {NodeSelector: {Disk: SSD}, " + containers + "}"})
	im.has(t, "load", "{pods: 3}")
	if selector := im.loaded.Templates["p"].Spec.NodeSelector; selector["Disk"] != "SSD" || len(im.cell.Nodes) != 2 {
		t.Errorf("got %v on %d nodes", selector, len(im.cell.Nodes))
	}
}
