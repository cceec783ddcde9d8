package apitest

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/realstack"
)

var record = flag.Bool("record", false, "start a kube-apiserver, and record its answers")

var drawnUID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("give -record to ask a kube-apiserver")
	}
	config := rest.CopyConfig(realstack.Start(t).REST)
	config.ContentType = runtime.ContentTypeJSON
	config.APIPath, config.GroupVersion, config.QPS = "/api", &schema.GroupVersion{Version: "v1"}, -1
	config.NegotiatedSerializer, config.WarningHandler = scheme.Codecs.WithoutConversion(), rest.NoWarnings{}
	client, err := rest.RESTClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	for _, c := range requests(t) {
		if err := json.NewEncoder(&out).Encode(ask(t, client, c)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile("answers.jsonl", drawnUID.ReplaceAll(out.Bytes(), []byte(UID)), 0o644); err != nil {
		t.Fatal(err)
	}
}

func ask(t *testing.T, client *rest.RESTClient, c Case) Answer {
	object := Decode(t, c.Create)
	root := "/api/v1"
	if version := object.GetObjectKind().GroupVersionKind().GroupVersion(); version.Group != "" {
		root = "/apis/" + version.String()
	}
	to := func(request *rest.Request) *rest.Request {
		return request.AbsPath(root).NamespaceIfScoped("default", object.GetNamespace() != "").Resource(c.Resource)
	}
	create := to(client.Post()).Body([]byte(c.Create))
	if c.Update == nil {
		result := create.Param("dryRun", "All").Do(t.Context())
		stored, err := result.Raw()
		if err != nil {
			return refusal(t, c, result.Error())
		}
		const serverOwned = `{"metadata":{"uid":null,"creationTimestamp":null,"generation":null,"managedFields":null,"finalizers":null}}`
		if c.Resource == "persistentvolumes" {
			stored = Patch(t, stored, []byte(`{"status":{"lastPhaseTransitionTime":null}}`))
		}
		if c.Resource == "daemonsets" {
			stored = Patch(t, stored, []byte(`{"metadata":{"annotations":null}}`)) // A deprecated count of its templates.
		}
		if c.Resource == "services" {
			stored = Patch(t, stored, []byte(`{"spec":{"clusterIP":null,"clusterIPs":null,"ipFamilies":null,"ipFamilyPolicy":null}}`))
		}
		return Answer{Name: c.Name, Stored: Patch(t, stored, []byte(serverOwned))}
	}
	if err := create.Do(t.Context()).Error(); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	outcome := to(client.Patch(types.MergePatchType)).Name(object.GetName()).Body([]byte(c.Update)).Do(t.Context()).Error()
	// No controller is there to take off the finalizer that protects a volume or a claim.
	unprotect := to(client.Patch(types.MergePatchType)).Name(object.GetName()).Body([]byte(`{"metadata":{"finalizers":null}}`))
	if err := unprotect.Do(t.Context()).Error(); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	if err := to(client.Delete()).Name(object.GetName()).Param("gracePeriodSeconds", "0").Param("propagationPolicy", "Background").Do(t.Context()).Error(); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	if outcome != nil {
		return refusal(t, c, outcome)
	}
	return Answer{Name: c.Name}
}

func refusal(t *testing.T, c Case, err error) Answer {
	answer := Answer{Name: c.Name}
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) {
		t.Errorf("%s: %v", c.Name, err)
		return answer
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		message, _, _ := strings.Cut(cause.Message, "\n") // What follows is a diff of the server's own types.
		answer.Refusals = append(answer.Refusals, cause.Field+": "+message)
	}
	slices.Sort(answer.Refusals)
	return answer
}
