// Package profiles holds the built-in profiles.
package profiles

import "embed"

// Files has a NAME.yaml for each built-in profile.
//
//go:embed *.yaml
var Files embed.FS
