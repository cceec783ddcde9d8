package apiserver

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/podstorm/podstorm/fakeapi"
)

func TestAProfilesClusterIsCreatedOnce(t *testing.T) {
	server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	create := func(name string) error {
		p, err := planOf(name)
		if err != nil {
			t.Fatal(err)
		}
		return p.create(t.Context(), server)
	}
	for range 2 {
		if err := create("preemption"); err != nil {
			t.Fatal(err)
		}
	}
	budget, err := kubernetes.NewForConfigOrDie(server.RESTConfig()).PolicyV1().PodDisruptionBudgets("default").Get(t.Context(), "guarded", metav1.GetOptions{})
	if err != nil || budget.Status.CurrentHealthy != 1000 {
		t.Errorf("the budget has %+v, %v", budget.Status, err)
	}
	if err := create("one-per-node"); err == nil || !strings.Contains(err.Error(), "empty --data-dir") {
		t.Errorf("another profile on top gives %v", err)
	}
}
