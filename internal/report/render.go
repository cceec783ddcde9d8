package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/podstorm/podstorm/internal/plots"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	pageFile = "report.html"
	plotsDir = "plots"
)

// Render writes report.html and plots/ into the folder, replacing those of an earlier call.
// For a comparison, it adds the configurations that the page's command names.
func Render(f *result.Folder) (htmlPath string, err error) {
	settings, err := f.Settings()
	if err != nil {
		return "", err
	}
	figures, err := plots.Draw(f.Run, settings)
	if err != nil {
		return "", err
	}
	html, err := pageOf(f, settings, figures).HTML()
	if err != nil {
		return "", err
	}
	if err := writePlots(filepath.Join(f.Dir, plotsDir), figures); err != nil {
		return "", err
	}
	for name, text := range sidesOf(f).files() {
		if err := replaceFile(filepath.Join(f.Dir, name), text); err != nil {
			return "", err
		}
	}
	htmlPath = filepath.Join(f.Dir, pageFile)
	if err := replaceFile(htmlPath, html); err != nil {
		return "", err
	}
	return htmlPath, nil
}

// writePlots first removes earlier figures: one that is not drawn again would
// go on showing cells that the report leaves out.
func writePlots(dir string, figures []plots.Figure) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if plots.IsFigureFile(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	for _, figure := range figures {
		if err != nil {
			break
		}
		stem := filepath.Join(dir, figure.Name)
		err = errors.Join(replaceFile(stem+".svg", figure.SVG), replaceFile(stem+".png", figure.PNG))
	}
	return err
}

// replaceFile never leaves half a file under path. It does not sync, since rendering can be repeated.
func replaceFile(path string, content []byte) error {
	staging := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d.tmp", filepath.Base(path), os.Getpid()))
	defer os.Remove(staging)
	if err := os.WriteFile(staging, content, 0o644); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(staging, path)
}
