package yamldoc

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	syntaxError   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	control       = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]`)
	brokenBlock   = regexp.MustCompile(`did not find expected (key|'-' indicator)`)
)

// slips are common causes of a syntax error. The first group of a pattern is the culprit.
var slips = []struct {
	pattern   *regexp.Regexp
	validJSON bool
	cure      string
}{
	{pattern: regexp.MustCompile("^(```)"), cure: "remove the Markdown fence around the text"},
	{pattern: regexp.MustCompile(`^(<<<<<<< |>>>>>>> |=======\n)`), cure: "settle this merge conflict, and remove its marks"},
	{pattern: regexp.MustCompile(`^ *(\t)\s*[^\s#]`), validJSON: true, cure: "this line is indented with a tab, so use spaces"},
	{pattern: regexp.MustCompile(`^(?: *|[^#\n]*:| *-)(\x{a0})`), cure: "this is a no-break space, as copied from a web page, so type a plain one"},
	{pattern: regexp.MustCompile(`^\s*(//|/\*)`), cure: "remove this comment, or start it with #"},
	{pattern: regexp.MustCompile(`^ *(\{\{)`), cure: "if this is a {{ template }}, render the file first"},
}

func (r *Report) addSyntaxError(file, text string, err error) {
	at, message := Position{file, 1, 1}, err.Error()
	if parts := syntaxError.FindStringSubmatch(message); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		at.Line, message = max(line, 1), parts[2]
	}
	cure := "check the indentation, brackets and quotes from this line on, and quote any value with ': ' in it"
	if line, found := lineThatBreaksBlock(text, err); found {
		at.Line, cure = line, "indent this line like its siblings, and quote any value with ': ' in it"
	}
	if anchor := unknownAnchor.FindStringSubmatch(message); anchor != nil {
		at = positionOf(file, text, max(0, strings.Index(text, "*"+anchor[1])))
		cure = fmt.Sprintf("define &%s above this line, or quote the value", anchor[1])
	} else if span := control.FindStringIndex(text); span != nil {
		at, cure = positionOf(file, text, span[0]), "delete the invisible character here"
	} else if offset, slipCure, found := slipNear(text, at.Line); found {
		at, cure = positionOf(file, text, offset), slipCure
	}
	r.add(at, fmt.Sprintf("not valid YAML (%s): %s", message, cure))
}

// slipNear looks only around line, since a block of text elsewhere may hold anything.
func slipNear(text string, line int) (offset int, cure string, found bool) {
	isJSON, number := strings.HasPrefix(strings.TrimSpace(text), "{"), 0
	for content := range strings.Lines(text) {
		if number++; line-2 <= number && number <= line+1 {
			for _, slip := range slips {
				if span := slip.pattern.FindStringSubmatchIndex(content); span != nil && (!isJSON || !slip.validJSON) {
					return offset + span[2], slip.cure, true
				}
			}
		}
		offset += len(content)
	}
	return 0, "", false
}

// lineThatBreaksBlock finds the shortest start of text that has the same error.
// The library names only the line where the enclosing block begins.
func lineThatBreaksBlock(text string, err error) (line int, found bool) {
	const longestSearched = 256 << 10
	if len(text) > longestSearched || !brokenBlock.MatchString(err.Error()) {
		return 0, false
	}
	lines := strings.SplitAfter(text, "\n")
	return sort.Search(len(lines), func(n int) bool {
		decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:n], "")))
		for {
			if failure := decoder.Decode(new(yaml.Node)); failure != nil {
				return failure.Error() == err.Error()
			}
		}
	}), true
}

func positionOf(file, text string, offset int) Position {
	before := text[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return Position{file, strings.Count(before, "\n") + 1, len([]rune(before[lineStart:])) + 1}
}
