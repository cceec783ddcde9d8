package cli

import "runtime/debug"

// version is set by the linker, in make dist and the Dockerfile.
var version string

// Version names this build: what the linker stamped, or else the module's
// version, which Go derives from the commit in a checkout, or else "devel".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
