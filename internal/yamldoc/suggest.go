package yamldoc

import (
	"fmt"
	"reflect"
	"strings"
)

const maxChoicesShown = 12

// Suggest words the cure for a word that is not among choices: the one it resembles, or else the list.
func Suggest(word string, choices []string) string {
	if meant := closest(word, choices); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(choices) > maxChoicesShown {
		return fmt.Sprintf("use one of %s and %d more", strings.Join(choices[:maxChoicesShown], ", "), len(choices)-maxChoicesShown)
	}
	return "use one of " + strings.Join(choices, ", ")
}

// Suggest is the function of that name for a problem of v's. It spares the search where nobody would see the result.
func (v Value) Suggest(word string, choices []string) string {
	if !v.Readable() || v.report.full() {
		return ""
	}
	return Suggest(word, choices)
}

// cureForKey says what to do about a key that the struct type t lacks, and which key was meant, if it is clear.
func cureForKey(key string, t, whole reflect.Type) (meant, cure string) {
	names := fieldsOf(t).names
	if strings.ContainsAny(key, "\u00a0\u200b\ufeff") {
		return "", "it holds an invisible character, so type it again with plain spaces"
	}
	if meant = closest(key, names); meant == "" {
		paths := pathsTo(key, t, 2)
		if len(paths) == 0 && whole.Kind() == reflect.Struct {
			if _, atTop := fieldsOf(whole).index[key]; atTop {
				return "", "move it to the top level, or " + Suggest(key, names)
			}
			paths = pathsTo(key, whole, 3)
		}
		if len(paths) > 0 && len(paths) <= 3 {
			return "", fmt.Sprintf("move it under %s, or %s", strings.Join(paths, " or "), Suggest(key, names))
		}
	}
	return meant, Suggest(key, names)
}

// closest returns the choice that word is a slip for, or the only one that it abbreviates, or "".
func closest(word string, choices []string) string {
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	word = plain.Replace(strings.ToLower(word))
	best, bestDistance := "", min(3, max(1, len(word)/3))+1
	var longer []string
	for _, choice := range choices {
		candidate := plain.Replace(strings.ToLower(choice))
		if len(word) >= 4 && strings.HasPrefix(candidate, word) {
			longer = append(longer, choice)
		}
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= bestDistance {
			continue
		}
		if d := editDistance(word, candidate); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	if best == "" && len(longer) == 1 {
		return longer[0]
	}
	return best
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	beforeLast, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		beforeLast, last, row = last, row, beforeLast
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitution := last[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(substitution, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], beforeLast[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
