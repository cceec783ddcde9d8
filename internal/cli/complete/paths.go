package complete

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/profiles"
)

// AnyFile leaves it to the shell to complete a path.
func AnyFile(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// Profiles completes the name of a built-in profile, or the path of a YAML file.
func Profiles(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	builtIn, _ := OneOf(profiles.Names()...)(cmd, args, typed)
	return offer(append(builtIn, paths(typed, func(path string) bool {
		return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path))
	})...))
}

// Results completes the path of a result folder.
func Results(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return offer(paths(typed, func(path string) bool {
		_, err := os.Stat(filepath.Join(path, "run.json"))
		return err == nil
	}))
}

// paths lists the wanted paths that start as typed and, each with a slash, the folders that may lead to more.
func paths(typed string, wanted func(path string) bool) (found []string) {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // A half-typed folder has no entries.
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if path := dir + entry.Name(); wanted(path) {
			found = append(found, path)
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			found = append(found, path+"/")
		}
	}
	return found
}

// offer lets the shell fall back on its own paths, as it must for one that starts with ~.
func offer(found []string) ([]string, cobra.ShellCompDirective) {
	if len(found) == 1 && strings.HasSuffix(found[0], "/") {
		return found, cobra.ShellCompDirectiveNoSpace
	}
	return found, cobra.ShellCompDirectiveDefault
}
