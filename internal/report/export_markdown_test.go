package report

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/podstorm/podstorm/internal/report/block"
)

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	render := func(text string) (tags []string, shown string) {
		t1 := block.Table{Title: text, Caption: text, Columns: []block.Heading{{Name: text}}, Rows: [][]string{{text}}}
		source := markdown(summary{Profile: text, Context: text, Alerts: []string{text}, Results: []block.Table{t1}, Footnotes: []string{text},
			Answers: []block.Answer{{Topic: "Gate", Headline: text, Notes: []string{text}, Snippet: "```\n" + text}}})
		var page strings.Builder
		check(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &page))
		return tag.FindAllString(page.String(), -1), html.UnescapeString(tag.ReplaceAllString(page.String(), ""))
	}
	plainTags, plain := render("WORD")
	for _, text := range []string{
		"a | b \\| c", "*a* _b_ `c` ~~d~~", "[a](b) ![c](d)", "<b>a</b> &amp; <!--", "# a #", "- a", "---", "+ a", "1. a", "2) a", "1.5 ms", "> a", "a\\",
		"https://example.com www.example.com a@example.com",
	} {
		tags, shown := render(text)
		if !slices.Equal(tags, plainTags) || strings.ReplaceAll(shown, "\u2060", "") != strings.ReplaceAll(plain, "WORD", text) {
			t.Errorf("%q renders as %q with %q", text, shown, tags)
		}
	}
}

func TestMarkdownKeepsTheAnswerWithinAComment(t *testing.T) {
	long := block.Table{Columns: []block.Heading{{Name: "nodes"}}, Rows: slices.Repeat([][]string{{"5,000"}}, 10_000)}
	text := markdown(summary{Answers: []block.Answer{{Topic: "Gate", Tables: []block.Table{long}}, {Topic: "Capacity"}}})
	if len(text) > 65_536 || !strings.Contains(text, "Capacity") || !strings.Contains(text, "|\n\n**Cut short**") {
		t.Errorf("%d bytes, ending in %q", len(text), text[len(text)-100:])
	}
}
