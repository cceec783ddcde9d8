package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
)

// markdownLimit is in bytes, and leaves room within the 65,536 characters of a comment on GitHub.
const markdownLimit = 60_000

var outcomeMarks = map[block.Outcome]string{block.Passed: "✅ ", block.Failed: "❌ ", block.Inconclusive: "⚠️ "}

// markdown is the summary for a pull request: the answers, then what qualifies them, then the figures.
func markdown(s summary) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## Podstorm: %s\n", markdownText(s.Profile))
	for _, a := range s.Answers {
		fmt.Fprintf(&out, "\n%s**%s:** %s\n", outcomeMarks[a.Outcome], markdownText(a.Topic), markdownText(a.Headline))
	}
	for _, alert := range s.Alerts {
		fmt.Fprintf(&out, "\n> %s\n", markdownText(alert))
	}
	for _, a := range s.Answers {
		for _, t := range a.Tables {
			markdownTable(&out, t)
		}
		markdownList(&out, a.Notes)
		if a.Snippet != "" {
			// An indented block has no fence that its text could close.
			out.WriteString("\nTo paste:\n\n")
			for line := range strings.Lines(strings.ReplaceAll(a.Snippet, "\r", "")) {
				out.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
			}
		}
	}
	for _, t := range slices.Concat(s.Results, s.Details) {
		markdownTable(&out, t)
	}
	var footnotes []string
	for i, footnote := range s.Footnotes {
		footnotes = append(footnotes, fmt.Sprintf("[%d] %s", i+1, footnote))
	}
	markdownList(&out, footnotes)
	fmt.Fprintf(&out, "\n%s\n", markdownText(s.Context))

	text := out.String()
	if len(text) > markdownLimit {
		text = text[:strings.LastIndexByte(text[:markdownLimit], '\n')+1] + "\n**Cut short** to fit a comment. `report show` has the rest.\n"
	}
	return text
}

func markdownList(out *strings.Builder, items []string) {
	if len(items) > 0 {
		out.WriteString("\n")
	}
	for _, item := range items {
		out.WriteString("- " + markdownText(item) + "\n")
	}
}

func markdownTable(out *strings.Builder, t block.Table) {
	var names, rules []string
	for _, column := range t.Columns {
		names, rules = append(names, column.Name), append(rules, map[bool]string{true: ":--", false: "--:"}[column.Words])
	}
	row := func(texts []string) {
		for _, text := range texts {
			out.WriteString("| " + markdownText(text) + " ")
		}
		out.WriteString("|\n")
	}
	fmt.Fprintf(out, "\n### %s\n\n", markdownText(t.Title))
	row(names)
	out.WriteString("|" + strings.Join(rules, "|") + "|\n")
	for _, texts := range t.Rows {
		row(texts)
	}
	if t.Caption != "" {
		fmt.Fprintf(out, "\n%s\n", markdownText(t.Caption))
	}
}

var (
	markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", ">", "&gt;",
		// GitHub finds mentions, references and links after it has undone escapes, so a word joiner breaks them up.
		"@", "@&#8288;", "#", `\#&#8288;`, "://", ":&#8288;//", "www.", "www&#8288;.")
	listMarker = regexp.MustCompile(`^(\d*)([-+.)]( |$)|--)`)
)

// markdownText makes one line that renders as the text itself.
func markdownText(text string) string {
	return listMarker.ReplaceAllString(markup.Replace(human.Clean(text)), `${1}\${2}`)
}
