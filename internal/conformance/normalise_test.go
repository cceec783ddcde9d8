package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// normalise writes an answer as lines, with placeholders for what two correct servers cannot agree on.
func normalise(a answer, started time.Time) []string {
	lines := append([]string{fmt.Sprint("code: ", a.code)}, a.notes...)
	for i, part := range a.parts {
		switch {
		case a.printed:
			// The width of a column follows that of its ages.
			lines = append(lines, hideAges(padding.ReplaceAllString(part, "$1  "), started))
		case !json.Valid([]byte(part)):
			lines = append(lines, part)
		case len(a.parts) > 1:
			lines = flatten(lines, fmt.Sprintf("[%d]", i), json.RawMessage(part))
		default:
			lines = flatten(lines, "", json.RawMessage(part))
		}
	}
	for i, line := range lines {
		if tableCell.MatchString(line) {
			line = hideAges(line, started)
		}
		for _, v := range volatile {
			line = v.pattern.ReplaceAllString(line, v.placeholder)
		}
		lines[i] = hideTimes(line, started)
	}
	return lines
}

// flatten gives each value of a JSON document a line, behind its path.
func flatten(lines []string, path string, value json.RawMessage) []string {
	var (
		fields map[string]json.RawMessage
		items  []json.RawMessage
		text   string
	)
	switch {
	case json.Unmarshal(value, &fields) == nil && len(fields) > 0:
		delete(fields, "managedFields")
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			lines = flatten(lines, path+"."+name, fields[name])
		}
		return lines
	case json.Unmarshal(value, &items) == nil && len(items) > 0:
		for i, item := range items {
			lines = flatten(lines, fmt.Sprintf("%s[%d]", path, i), item)
		}
		return lines
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		return append(lines, path+`: "`+text+`"`)
	}
	return append(lines, path+": "+strings.TrimSpace(string(value)))
}

var volatile = []struct {
	pattern     *regexp.Regexp
	placeholder string
}{
	{regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "<uid>"},
	{regexp.MustCompile(`(resourceVersion"?: ?")\d+`), "$1<version>"},
	{regexp.MustCompile(`(ResourceVersion in [a-z ]+[:(] ?|resource version: \d+(?: \(|, current: ))\d+`), "$1<version>"},
	{regexp.MustCompile(`(\.continue: ")[^"]+`), "$1<token>"},
	// The script's only generateName.
	{regexp.MustCompile(`drawn-[a-z0-9]{5}\b`), "drawn-<suffix>"},
}

var (
	padding   = regexp.MustCompile(`(\S)  +`)
	tableCell = regexp.MustCompile(`^\S*\.cells\[`)
	age       = regexp.MustCompile(`\b(\d+m)?\d+[sm]\b`)
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|\w{3}, \d\d \w{3} \d{4} [\d:]+ \+0000`)
)

// hideAges leaves alone a duration that is longer than the run, such as a toleration's.
func hideAges(line string, started time.Time) string {
	return age.ReplaceAllStringFunc(line, func(text string) string {
		if d, err := time.ParseDuration(text); err != nil || d > time.Since(started)+time.Second || text == "0m" {
			return text
		}
		return "<age>"
	})
}

// hideTimes leaves alone the times that the script gives, which are long past.
func hideTimes(line string, started time.Time) string {
	return timestamp.ReplaceAllStringFunc(line, func(text string) string {
		for _, layout := range []string{time.RFC3339, time.RFC1123Z} {
			if at, err := time.Parse(layout, text); err == nil && at.After(started.Add(-time.Second)) {
				return "<time>"
			}
		}
		return text
	})
}
