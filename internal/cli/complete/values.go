package complete

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Flag says what completes a flag's value. It panics if cmd has no such flag.
func Flag(cmd *cobra.Command, name string, values cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, values); err != nil {
		panic(err)
	}
}

// Args completes the first n arguments with values, and no further ones.
func Args(n int, values cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= n {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return values(cmd, args, typed)
	}
}

// OneOf completes one of the words.
func OneOf[T ~string](words ...T) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		for _, word := range words {
			if strings.HasPrefix(string(word), typed) {
				offers = append(offers, string(word))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// ListOf completes the last entry of a comma list with the words that the list lacks.
func ListOf[T ~string](words ...T) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		listed := typed[:strings.LastIndexByte(typed, ',')+1]
		var lists []string
		for _, word := range words {
			if !slices.Contains(strings.Split(listed, ","), string(word)) {
				lists = append(lists, listed+string(word))
			}
		}
		return OneOf(lists...)(cmd, args, typed)
	}
}
