package fakeapi_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apivalidation/apitest"
)

const asTable = "application/json;as=Table;v=v1;g=meta.k8s.io"

func getJSON[T any](t *testing.T, config *rest.Config, path, accept string) (answer T) {
	t.Helper()
	response := request{line: "GET " + path, accept: accept}.send(t, config)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s", path, response.Status)
	}
	check(t, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

// wantTable compares the headings, with + for a wide one, and the only row, with * for its age.
func wantTable(t *testing.T, table metav1.Table, headings, cells string) {
	t.Helper()
	if len(table.Rows) != 1 || len(table.Rows[0].Cells) != len(table.ColumnDefinitions) {
		t.Fatalf("got %+v, want the row %s", table, cells)
	}
	var gotHeadings, gotCells []string
	for i, column := range table.ColumnDefinitions {
		cell := fmt.Sprint(table.Rows[0].Cells[i])
		if _, err := time.ParseDuration(cell); err == nil && column.Name == "Age" {
			cell = "*"
		}
		gotHeadings, gotCells = append(gotHeadings, column.Name+strings.Repeat("+", int(column.Priority))), append(gotCells, cell)
	}
	if got, want := strings.Join(gotHeadings, "|")+"\n"+strings.Join(gotCells, "|"), headings+"\n"+cells; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTables(t *testing.T) {
	var tests []eitherTest
	for name, test := range map[string]func(*testing.T, *rest.Config){
		"pods": podTables, "others": otherTables, "samples": sampleTables, "deleted": deletedTables, "watch": watchedTables,
	} {
		tests = append(tests, eitherTest{name, func(t *testing.T, c either) { test(t, c.config) }})
	}
	onEither(t, tests...)
}

func daysAgo(days time.Duration) string {
	return time.Now().Add(-days*24*time.Hour - time.Minute).UTC().Format(metav1.RFC3339Micro)
}

func podTables(t *testing.T, config *rest.Config) {
	const (
		headings = "Name|Ready|Status|Restarts|Age|IP+|Node+|Nominated Node+|Readiness Gates+"
		two      = `"containers":[{"name":"a","image":"x"},{"name":"b","image":"x"}]`
		inits    = `,"initContainers":[{"name":"i","image":"x"},{"name":"s","image":"x","restartPolicy":"Always"}]`
		running  = `"ready":true,"started":true,"state":{"running":{}}`
		done     = `"state":{"terminated":{"reason":"Completed"}}`
		nowhere  = "|*|<none>|<none>|<none>|<none>"
	)
	restarted := `"restartCount":2,"lastState":{"terminated":{"finishedAt":"` + daysAgo(20) + `"}}`
	for i, c := range []struct{ spec, status, want string }{
		{"", `"nominatedNodeName":"n"`, "0/2|Pending|0|*|<none>|<none>|n|<none>"},
		{`,"schedulingGates":[{"name":"g"}]`, "", "0/2|SchedulingGated|0" + nowhere},
		{
			`,"nodeName":"n","readinessGates":[{"conditionType":"x"},{"conditionType":"y"}]`,
			`"phase":"Running","podIP":"10.0.0.1","conditions":[{"type":"x","status":"True"}],"containerStatuses":[{"name":"a",` + running + `,` + restarted + `}]`,
			"1/2|Running|2 (20d ago)|*|10.0.0.1|n|<none>|1/2",
		},
		{"", `"phase":"Succeeded","containerStatuses":[{"name":"a",` + done + `}]`, "0/2|Completed|0" + nowhere},
		{"", `"phase":"Failed","containerStatuses":[{"name":"a","state":{"terminated":{"exitCode":1,"reason":"Error"}}}]`, "0/2|Error|0" + nowhere},
		{"", `"phase":"Failed","reason":"OutOfcpu"`, "0/2|OutOfcpu|0" + nowhere},
		{"", `"containerStatuses":[{"name":"a","state":{"waiting":{"reason":"ContainerCreating"}}},{"name":"b",` + done + `}]`, "0/2|ContainerCreating|0" + nowhere},
		{"", `"containerStatuses":[{"name":"a",` + done + `},{"name":"b",` + running + `}]`, "1/2|NotReady|0" + nowhere},
		{"", `"conditions":[{"type":"Ready","status":"True"}],"containerStatuses":[{"name":"a",` + done + `},{"name":"b",` + running + `}]`, "1/2|Running|0" + nowhere},
		{"", `"containerStatuses":[{"name":"a","state":{"terminated":{"exitCode":3}}},{"name":"b",` + done + `}]`, "0/2|ExitCode:3|0" + nowhere},
		{inits, `"initContainerStatuses":[{"name":"i","restartCount":1,` + done + `},{"name":"s"}]`, "0/3|Init:1/2|1" + nowhere},
		{inits, `"initContainerStatuses":[{"name":"i","state":{"terminated":{"exitCode":137,"signal":9}}}]`, "0/3|Init:Signal:9|0" + nowhere},
		{inits, `"initContainerStatuses":[{"name":"i","state":{"waiting":{"reason":"ErrImagePull"}}}]`, "0/3|Init:ErrImagePull|0" + nowhere},
		{inits, `"initContainerStatuses":[{"name":"i","restartCount":1,` + done + `},{"name":"s",` + running + `,` + restarted + `}]`, "1/3|Pending|2 (20d ago)" + nowhere},
	} {
		name := fmt.Sprint("pod-", i)
		request{line: "POST " + podsPath, body: `{"metadata":{"name":"` + name + `"},"spec":{` + two + c.spec + `}}`}.wantCode(t, config, 201)
		request{line: "PATCH " + podsPath + "/" + name + "/status", contentType: "application/merge-patch+json", body: `{"status":{` + c.status + `}}`}.wantCode(t, config, 200)
		wantTable(t, getJSON[metav1.Table](t, config, podsPath+"/"+name, asTable), headings, name+"|"+c.want)
	}
}

func otherTables(t *testing.T, config *rest.Config) {
	const (
		nodeHeadings  = "Name|Status|Roles|Age|Version|Internal-IP+|External-IP+|OS-Image+|Kernel-Version+|Container-Runtime+"
		eventHeadings = "Last Seen|Type|Reason|Object|Subobject+|Source+|Message|First Seen+|Count+|Name+"
	)
	for _, c := range []struct{ path, name, metadata, rest, headings, want string }{
		{"/api/v1/namespaces", "a", "", "", "Name|Status|Age", "a|Active|*"},
		{"/api/v1/nodes", "a", "", "", nodeHeadings, "a|Unknown|<none>|*||<none>|<none>|<unknown>|<unknown>|<unknown>"},
		{
			"/api/v1/nodes", "b", `,"labels":{"node-role.kubernetes.io/gpu":"","kubernetes.io/role":"edge"}`,
			`,"spec":{"unschedulable":true},"status":{"conditions":[{"type":"Ready","status":"Unknown"}],"addresses":[{"type":"InternalIP","address":"10.0.0.2"}],
			"nodeInfo":{"kubeletVersion":"v1","osImage":"os","kernelVersion":"6","containerRuntimeVersion":"cri"}}`,
			nodeHeadings, "b|NotReady,SchedulingDisabled|edge,gpu|*|v1|10.0.0.2|<none>|os|6|cri",
		},
		{
			"/api/v1/namespaces/default/events", "a", "",
			`,"involvedObject":{"kind":"Pod","namespace":"default","name":"p","fieldPath":"spec"},"type":"Normal","reason":"Pulled","message":" done ",
			"source":{"component":"kubelet"},"firstTimestamp":"` + daysAgo(30) + `"`,
			eventHeadings, "30d|Normal|Pulled|pod/p|spec|kubelet|done|30d|1|a",
		},
		{
			"/apis/events.k8s.io/v1/namespaces/default/events", "b", "",
			`,"regarding":{"kind":"Pod","namespace":"default","name":"p"},"type":"Warning","reason":"FailedScheduling","note":"full","action":"Scheduling",
			"reportingController":"sched","reportingInstance":"one","eventTime":"` + daysAgo(30) + `","series":{"count":4,"lastObservedTime":"` + daysAgo(20) + `"}`,
			eventHeadings, "20d|Warning|FailedScheduling|pod/p||sched, one|full|30d|4|b",
		},
	} {
		request{line: "POST " + c.path, body: `{"metadata":{"name":"` + c.name + `"` + c.metadata + `}` + c.rest + `}`}.wantCode(t, config, 201)
		wantTable(t, getJSON[metav1.Table](t, config, c.path+"?fieldSelector=metadata.name%3D"+c.name, asTable), c.headings, c.want)
	}
	for include, want := range map[string]string{"": "PartialObjectMetadata", "Object": "Node", "None": ""} {
		var object metav1.TypeMeta
		if raw := getJSON[metav1.Table](t, config, "/api/v1/nodes/a?includeObject="+include, asTable).Rows[0].Object.Raw; raw != nil {
			check(t, json.Unmarshal(raw, &object))
		}
		if object.Kind != want {
			t.Errorf("includeObject=%s: the row holds %q, want %q", include, object.Kind, want)
		}
	}
	request{line: "GET /api/v1/nodes?includeObject=All", accept: asTable}.wantCode(t, config, 400)
}

func sampleTables(t *testing.T, config *rest.Config) {
	const (
		ofPods         = "|Age|Containers+|Images+|Selector+"
		jobHeadings    = "Name|Status|Completions|Duration" + ofPods
		manual         = `"manualSelector":true,"selector":{"matchLabels":{"app":"a"}},"template":{"metadata":{"labels":{"app":"a"}}}`
		ownPods        = "|*|c|pause:3|app=a"
		volumeHeadings = "Name|Capacity|Access Modes|Reclaim Policy|Status|Claim|StorageClass|VolumeAttributesClass|Reason|Age|VolumeMode+"
		claimHeadings  = "Name|Status|Volume|Capacity|Access Modes|StorageClass|VolumeAttributesClass|Age|VolumeMode+"
		serviceHeading = "Name|Type|Cluster-IP|External-IP|Port(s)|Age|Selector+"
	)
	for i, c := range []struct{ resource, patch, status, headings, want string }{
		{"deployments", `"spec":{"replicas":5}`, `"replicas":4,"updatedReplicas":1,"readyReplicas":3,"availableReplicas":2`, "Name|Ready|Up-to-date|Available" + ofPods, "|3/5|1|2" + ownPods},
		{"replicasets", `"spec":{"replicas":5}`, `"replicas":4,"readyReplicas":3`, "Name|Desired|Current|Ready" + ofPods, "|5|4|3" + ownPods},
		{"replicationcontrollers", `"spec":{"replicas":5}`, `"replicas":4,"readyReplicas":3`, "Name|Desired|Current|Ready" + ofPods, "|5|4|3" + ownPods},
		{"statefulsets", `"spec":{"replicas":5}`, `"replicas":4,"readyReplicas":3`, "Name|Ready|Age|Containers+|Images+", "|3/5|*|c|pause:3"},
		{
			"daemonsets", `"spec":{"template":{"spec":{"nodeSelector":{"a":"b"}}}}`,
			`"desiredNumberScheduled":5,"currentNumberScheduled":4,"numberReady":3,"updatedNumberScheduled":2,"numberAvailable":1`,
			"Name|Desired|Current|Ready|Up-to-date|Available|Node Selector" + ofPods, "|5|4|3|2|1|a=b" + ownPods,
		},
		{"jobs", `"spec":{"parallelism":3,` + manual + `}`, "", jobHeadings, "|Running|0/1 of 3|" + ownPods},
		{
			"jobs", `"spec":{"completions":2,` + manual + `}`, `"succeeded":2,"startTime":"` + daysAgo(50) + `","completionTime":"` + daysAgo(20) + `",
			"conditions":[{"type":"SuccessCriteriaMet","status":"True"},{"type":"Complete","status":"True"}]`, jobHeadings, "|Complete|2/2|30d" + ownPods,
		},
		{"jobs", `"spec":{` + manual + `}`, `"startTime":"` + daysAgo(50) + `","conditions":[{"type":"FailureTarget","status":"True"}]`, jobHeadings, "|FailureTarget|0/1|50d" + ownPods},
		{"poddisruptionbudgets", "", "", "Name|Min Available|Max Unavailable|Allowed Disruptions|Age", "|50%|N/A|0|*"},
		{"priorityclasses", "", "", "Name|Value|Global-Default|Age|PreemptionPolicy", "|1|false|*|PreemptLowerPriority"},
		{
			"persistentvolumes", `"spec":{"storageClassName":"s","accessModes":["ReadWriteMany","ReadWriteOnce"],"claimRef":{"namespace":"n","name":"c","uid":"u"}}`,
			`"phase":"Released"`, volumeHeadings, "|1Gi|RWO,RWX|Retain|Released|n/c|s|<unset>||*|Filesystem",
		},
		{"persistentvolumeclaims", `"spec":{"storageClassName":"s"}`, "", claimHeadings, "|Pending||||s|<unset>|*|Filesystem"},
		{
			"persistentvolumeclaims", `"spec":{"volumeName":"v"}`, `"capacity":{"storage":"2Gi"},"accessModes":["ReadOnlyMany"]`,
			claimHeadings, "|Pending|v|2Gi|ROX||<unset>|*|Filesystem",
		},
		{
			"storageclasses", `"metadata":{"annotations":{"storageclass.kubernetes.io/is-default-class":"true"}}`, "",
			"Name|Provisioner|ReclaimPolicy|VolumeBindingMode|AllowVolumeExpansion|Age", " (default)|disk.example.com|Delete|Immediate|false|*",
		},
		{"services", `"spec":{"clusterIP":"None","selector":{"app":"a"}}`, "", serviceHeading, "|ClusterIP|None|<none>|80/TCP|*|app=a"},
		{
			"services", `"spec":{"type":"LoadBalancer","clusterIP":"10.0.9.9","ports":[{"port":80,"nodePort":30080}]}`, "",
			serviceHeading, "|LoadBalancer|10.0.9.9|<pending>|80:30080/TCP|*|<none>",
		},
	} {
		name := fmt.Sprint("sample-", i)
		path, object := sample(t, c.resource, `"name":"`+name+`"`)
		request{line: "POST " + path, body: string(apitest.Patch(t, []byte(object), []byte("{"+c.patch+"}")))}.wantCode(t, config, 201)
		if c.status != "" {
			request{line: "PATCH " + path + "/" + name + "/status", contentType: "application/merge-patch+json", body: `{"status":{` + c.status + `}}`}.wantCode(t, config, 200)
		}
		wantTable(t, getJSON[metav1.Table](t, config, path+"?fieldSelector=metadata.name%3D"+name, asTable), c.headings, name+c.want)
	}
}

func deletedTables(t *testing.T, config *rest.Config) {
	for _, resource := range []string{"pods", "jobs", "persistentvolumes", "persistentvolumeclaims"} {
		path, object := sample(t, resource, `"name":"deleted","finalizers":["a.example/a"]`)
		request{line: "POST " + path, body: object}.wantCode(t, config, 201)
		request{line: "DELETE " + path + "/deleted"}.wantCode(t, config, 200)
		table := getJSON[metav1.Table](t, config, path+"/deleted", asTable)
		status := slices.IndexFunc(table.ColumnDefinitions, func(c metav1.TableColumnDefinition) bool { return c.Name == "Status" })
		wantEqual(t, fmt.Sprint(resource, " ", table.Rows[0].Cells[status]), resource+" Terminating")
	}
}

func watchedTables(t *testing.T, config *rest.Config) {
	request{line: "POST /api/v1/namespaces", body: `{"metadata":{"name":"watched"}}`}.wantCode(t, config, 201)
	response := request{line: "GET /api/v1/namespaces?watch=true&timeoutSeconds=20&fieldSelector=metadata.name%3Dwatched", accept: asTable}.send(t, config)
	defer response.Body.Close()
	var first, second struct {
		Type   string
		Object metav1.Table
	}
	events := json.NewDecoder(response.Body)
	check(t, events.Decode(&first))
	wantTable(t, first.Object, "Name|Status|Age", "watched|Active|*")
	request{line: "PATCH /api/v1/namespaces/watched", contentType: "application/merge-patch+json", body: `{"metadata":{"labels":{"a":"b"}}}`}.wantCode(t, config, 200)
	check(t, events.Decode(&second))
	if table := second.Object; second.Type != "MODIFIED" || len(table.Rows) != 1 || table.ColumnDefinitions != nil || table.ResourceVersion == first.Object.ResourceVersion {
		t.Errorf("got %+v, want a modified row at a new version, without the columns again", second)
	}
}
