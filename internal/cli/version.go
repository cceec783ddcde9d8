package cli

import "runtime/debug"

// Version names this build: its module version, which Go derives from the
// commit in a checkout, or "devel" where the build recorded none.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
