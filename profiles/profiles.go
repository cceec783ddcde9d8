// Package profiles holds the built-in profiles.
package profiles

import (
	"embed"
	"io/fs"
	"strings"
)

// Files has a NAME.yaml for each built-in profile.
//
//go:embed *.yaml
var Files embed.FS

// Names lists the built-in profiles in alphabetical order.
func Names() []string {
	names, _ := fs.Glob(Files, "*.yaml") // Only a bad pattern fails.
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".yaml")
	}
	return names
}
