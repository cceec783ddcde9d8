package profile

import (
	"fmt"
	"strings"
	"testing"
)

const (
	savedPod     = `{"kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [{"name": "c", "image": "i"}]}}`
	savedService = `{"kind": "Service", "metadata": {"name": "web"}}`
	blockPod     = "kind: Pod\nspec:\n  containers:\n  - {name: c, image: i}\n"
)

func loadTemplateFile(t *testing.T, text string) (*Profile, error) {
	return loadFiles(t, map[string]string{"p.yaml": with("templates: {web: {file: web.yaml}}"), "web.yaml": text}, Overrides{})
}

func TestManifestsReadAlikeHoweverTheyAreSaved(t *testing.T) {
	want := resolved(t, mustLoad(t, with(), Overrides{}))
	for how, text := range map[string]string{
		"jq .items[]":             savedService + "\n" + savedPod + "\n",
		"JSON joined by cat":      savedService + savedPod,
		"jq .items":               "[" + savedService + ",\n" + savedPod + "]",
		"JSON with tabs":          "\t" + strings.ReplaceAll(savedPod, ", ", ",\n\t"),
		"marked files, joined":    "\ufeffkind: Service\r\n\ufeff---\r\n\ufeff" + blockPod,
		"indented as in a README": "    " + strings.ReplaceAll(blockPod, "\n", "\n    "),
		"helm template":           "---\n# Source: a.yaml\n---\n# Source: b.yaml\n" + blockPod + "...\n",
	} {
		if p, err := loadTemplateFile(t, text); err != nil || resolved(t, p) != want {
			t.Errorf("%s: got %+v, %v", how, p, err)
		}
	}
}

func TestManifestsSavedWronglyAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		blockPod + blockPod:                                   "web.yaml:5:1: key \"kind\" is already set on line 1: put a line of --- between manifests",
		"kind: Pod\u00a0\n---\n" + blockPod:                   `web.yaml:1:7: kind: "Pod\u00a0" cannot be used here`,
		"kind: “Pod”\n---\n" + blockPod:                       "cannot be used here",
		"<<<<<<< HEAD\nkind: Pod\n=======\nkind: Job\n":       "merge conflict",
		savedService + "\n\n" + `{"kind": "Pod", "spce": {}}`: "web.yaml:3:",
		`{\rtf1\ansi kind: Pod}`:                              "is rich text",
		"\n\n<!DOCTYPE html>\n<html>":                         "is a web page",
		"\x1f\x8b\x08\x00":                                    "gzip",
		"PK\x03\x04\x14\x00":                                  "ZIP archive",
		"version https://git-lfs.example/spec/v1\n":           "git lfs pull",
	} {
		if _, err := loadTemplateFile(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestAliasBombsAreRefusedInEveryFileOfAProfile(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i, i, i-1)
	}
	for _, c := range []struct {
		profile, culprit string
		configs          []string
	}{
		{with() + bomb, "p.yaml", nil},
		{with("templates: {web: {file: bomb.yaml}}"), "bomb.yaml", nil},
		{with("objects: [{file: bomb.yaml}]"), "bomb.yaml", nil},
		{with("scheduler: {configs: {a: {file: bomb.yaml}}}"), "bomb.yaml", nil},
		{with(), "bomb.yaml", []string{"bomb.yaml"}},
	} {
		_, err := loadFiles(t, map[string]string{"p.yaml": c.profile, "bomb.yaml": bomb}, Overrides{Configs: c.configs})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, c.culprit+":") || !strings.Contains(got, "too large: aliases") {
			t.Errorf("%.300s\ngives %v", c.profile, err)
		}
	}
}
