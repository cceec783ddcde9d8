package rest

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
)

func TestAnAliasBombIsABadRequest(t *testing.T) {
	bomb := "a: &long " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*long, ", 20) + "]\n"
	if _, err := decode("application/yaml", []byte(bomb), &corev1.Node{}, "Node"); !strings.Contains(fmt.Sprint(err), "line 2: too large: aliases") {
		t.Errorf("got %.200v", err)
	}
}

// FuzzContinue holds that a token leads only into its own resource, and that one made from what it says means the same.
func FuzzContinue(f *testing.F) {
	f.Add(continueToken(7, keyspace.Key("pods", "shop", "web")))
	f.Add(continueToken(0, keyspace.Key("nodes", "", "a")))
	f.Fuzz(func(t *testing.T, token string) {
		pods := &registry.Resource{}
		pods.Plural = "pods"
		part, err := parseContinue(token, pods)
		if err != nil {
			return
		}
		again, err := parseContinue(continueToken(part.Version, part.After), pods)
		if err != nil || again.Version != part.Version || again.After != part.After || part.After.Resource() != "pods" {
			t.Errorf("%+v became %+v, %v", part, again, err)
		}
	})
}
