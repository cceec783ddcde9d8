package engine_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// pureImports may be used freely; an entry ending in a slash covers what is below it.
var pureImports = []string{
	"cmp", "container/heap", "encoding/binary", "errors", "hash/crc32", "iter", "maps", "math", "reflect", "slices", "strconv", "strings", "sync",
	"github.com/podstorm/podstorm/engine", "github.com/podstorm/podstorm/engine/", "github.com/podstorm/podstorm/internal/schedrules",
	"k8s.io/api/", "k8s.io/kube-scheduler/config/v1", "k8s.io/component-helpers/resource", "k8s.io/component-helpers/scheduling/",
	"k8s.io/utils/ptr", "k8s.io/apimachinery/pkg/api/resource", "k8s.io/apimachinery/pkg/labels", "k8s.io/apimachinery/pkg/types",
}

// pureNames lists all that may be used of the packages that also hold clocks, output or global randomness.
var pureNames = map[string][]string{
	"context":        {"Context"},
	"fmt":            {"Appendf", "Errorf", "Sprint", "Sprintf"},
	"math/rand/v2":   {"Rand"},
	"time":           {"Duration", "Minute", "Second", "Time"},
	"k8s.io/klog/v2": {"Logger"},
	"k8s.io/apimachinery/pkg/apis/meta/v1": {
		"LabelSelector", "LabelSelectorAsSelector", "LabelSelectorOpDoesNotExist", "LabelSelectorOpExists", "LabelSelectorOpIn",
		"LabelSelectorOpNotIn", "LabelSelectorRequirement", "Object", "ObjectNameField", "OwnerReference",
	},
}

func impurities(file *ast.File) (found []string) {
	guarded := map[string]string{} // import paths by local name
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		covers := func(pure string) bool {
			return path == pure || strings.HasSuffix(pure, "/") && strings.HasPrefix(path, pure)
		}
		switch {
		case pureNames[path] != nil && spec.Name != nil:
			guarded[spec.Name.Name] = path
		case pureNames[path] != nil:
			guarded[filepath.Base(strings.TrimSuffix(path, "/v2"))] = path
		case !slices.ContainsFunc(pureImports, covers):
			found = append(found, path)
		}
	}
	for node := range ast.Preorder(file) {
		if use, ok := node.(*ast.SelectorExpr); ok {
			if pkg, ok := use.X.(*ast.Ident); ok && guarded[pkg.Name] != "" && !slices.Contains(pureNames[guarded[pkg.Name]], use.Sel.Name) {
				found = append(found, pkg.Name+"."+use.Sel.Name)
			}
		}
	}
	return found
}

func TestEngineHasNoNetworkDiskClockOrGlobalRandomness(t *testing.T) {
	checked := 0
	check := func(path string, _ fs.DirEntry, err error) error {
		forTests := strings.HasSuffix(path, "_test.go") || filepath.Base(filepath.Dir(path)) == "fixture"
		if err != nil || forTests || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		checked++
		if found := impurities(file); len(found) > 0 {
			t.Errorf("%s uses %v: have the caller pass it in, or list it here if it is pure", path, found)
		}
		return nil
	}
	if err := errors.Join(filepath.WalkDir(".", check), filepath.WalkDir("../internal/schedrules", check)); err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestImpuritiesAreFound(t *testing.T) {
	const source = `package p; import ("os"; clock "time"; "math/rand/v2"); var a, b, c = clock.Now(), rand.IntN(2), clock.Second`
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := impurities(file), []string{"os", "clock.Now", "rand.IntN"}; !slices.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}
