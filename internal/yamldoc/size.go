package yamldoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// MaxBytes limits a file, and also the text of all files in a Report with their aliases written out.
const MaxBytes = 64 << 20

const (
	maxValues     = 4_000_000
	maxSeparators = maxValues
	maxDepth      = 100

	// Aliases have lower limits, so that a small file cannot cost as much as the largest.
	maxAliasedValues = 500_000
	maxAliasedBytes  = 8 << 20
)

var (
	errTooLarge       = fmt.Errorf("too large: the limits are %d keys and values and %d MiB of text", maxValues, MaxBytes>>20)
	errTooManyAliases = fmt.Errorf("too large: aliases and reused manifests may stand for up to %d keys and values and %d MiB of text", maxAliasedValues, maxAliasedBytes>>20)
	errTooDeep        = fmt.Errorf("nested more than %d deep: does an anchor contain its own alias?", maxDepth)
)

// separators estimates the values in text. The parser builds them all before any can be counted, at a gigabyte for a few million.
func separators(text []byte) (n int) {
	for _, separator := range []string{"\n", ",", "[", "{", "- - "} {
		n += bytes.Count(text, []byte(separator))
	}
	return n
}

// size measures documents with their aliases written out, so that no later walk can run away.
type size struct{ values, bytes, aliasedValues, aliasedBytes int }

func (s *size) add(node *yaml.Node, depth int, aliased bool) (culprit *yaml.Node, err error) {
	s.values++
	s.bytes += len(node.Value)
	if aliased {
		s.aliasedValues++
		s.aliasedBytes += len(node.Value)
	}
	switch {
	case s.aliasedValues > maxAliasedValues || s.aliasedBytes > maxAliasedBytes:
		return node, errTooManyAliases
	case s.values > maxValues || s.bytes > MaxBytes:
		return node, errTooLarge
	case depth > maxDepth:
		return node, errTooDeep
	case node.Kind == yaml.AliasNode:
		_, err := s.add(node.Alias, depth+1, true)
		return node, err
	}
	for _, child := range node.Content {
		if culprit, err := s.add(child, depth+1, aliased); err != nil {
			return culprit, err
		}
	}
	return nil, nil
}

// CountAgain holds a further use of v to the size limits, as an alias would be.
// If that is too much, it reports so at user and returns false.
func (v Value) CountAgain(user Value) bool {
	_, err := v.report.size.add(v.node, 0, true)
	if err != nil {
		user.Problemf("%v", err)
	}
	return err == nil
}

// AliasError says where a text's aliases come to more than the limits.
type AliasError struct {
	Line int
	// Cause has no position.
	Cause error
}

func (e *AliasError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }

// CheckAliases refuses an alias bomb in text that another library is to read, with an *AliasError.
// sigs.k8s.io/yaml limits only the number of values, and would write a long text out any number of times.
// Errors of syntax are left to that library.
func CheckAliases(text []byte) error {
	if !mayUseAlias(text) {
		return nil
	}
	var s size
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil //nolint:nilerr // The end, or an error of syntax.
		}
		if culprit, err := s.add(&document, 0, false); err != nil {
			return &AliasError{culprit.Line, err}
		}
	}
}

// mayUseAlias looks for a word after both an & and a *, which spares nearly every text a second parse.
func mayUseAlias(text []byte) bool {
	anchors := map[string]bool{}
	for word := range wordsAfter('&', text) {
		anchors[string(word)] = true
	}
	for word := range wordsAfter('*', text) {
		if anchors[string(word)] {
			return true
		}
	}
	return false
}

// wordsAfter yields the letters, digits, dashes and underscores that follow each mark, if there are any.
func wordsAfter(mark byte, text []byte) iter.Seq[[]byte] {
	inName := func(r rune) bool {
		return r == '-' || r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	}
	return func(yield func([]byte) bool) {
		for i := bytes.IndexByte(text, mark); i >= 0; i = bytes.IndexByte(text, mark) {
			text = text[i+1:]
			if word := text[:len(text)-len(bytes.TrimLeftFunc(text, inName))]; len(word) > 0 && !yield(word) {
				return
			}
		}
	}
}

// Fits says whether what Marshal writes for value is within the limits for reading it again.
func Fits(value any) (bool, error) {
	// Indented JSON has all that the YAML has, and takes a small part of the time to write.
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return false, err
	}
	const longestEscape = len(`\U0001F600`)
	escaped := len(text) - utf8.RuneCount(text) + bytes.Count(text, []byte("\x7f"))
	if len(text)+longestEscape*escaped <= MaxBytes && separators(text) <= maxSeparators && 2*bytes.Count(text, []byte("\n")) < maxValues &&
		!bytes.Contains(text, []byte(strings.Repeat("  ", maxDepth))) {
		return true, nil
	}
	if text, err = Marshal(value); err != nil || len(text) > MaxBytes {
		return false, err
	}
	_, readable := new(Report).Parse("", text)
	return readable, nil
}
