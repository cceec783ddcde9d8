package kubeconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const config = `kind: Config
current-context: &name test
contexts: [{name: *name, context: {cluster: *name}}]
clusters: [{name: *name, cluster: {server: "https://cluster.invalid"}}]
`

func loadText(t *testing.T, text string) (*Access, error) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, "")
}

func TestAliasesWorkButBombsAreRefused(t *testing.T) {
	if access, err := loadText(t, "\ufeff"+strings.ReplaceAll(config, "\n", "\r\n")); err != nil || access.Context() != "test" {
		t.Errorf("got %+v, %v", access, err)
	}
	bomb := "a: &long " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*long, ", 20) + "]\n"
	if _, err := loadText(t, config+bomb); !strings.Contains(fmt.Sprint(err), "config: line 6: too large: aliases") {
		t.Errorf("got %v", err)
	}
}
