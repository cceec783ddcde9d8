package human

import (
	"regexp"
	"strings"
)

var plainArgument = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// CommandLine quotes arguments so that the line can be pasted into a shell.
func CommandLine(arguments []string) string {
	quoted := make([]string, len(arguments))
	for i, argument := range arguments {
		if quoted[i] = argument; !plainArgument.MatchString(argument) {
			quoted[i] = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
	}
	return Clean(strings.Join(quoted, " "))
}
