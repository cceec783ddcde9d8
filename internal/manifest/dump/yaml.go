package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strconv"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// piece is a YAML document, or a run of the items of one. A parser takes some
// fifty times the size of its text, so a long list is cut between items.
type piece struct {
	text []byte
	line int // of the text's start in the file
	last bool
}

const itemsKey = "items:"

var (
	documentMark = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	yamlError    = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)
)

type cutter struct {
	reader  *reader
	current piece
	ready   []piece
	items   *list
	// inItems is set below the key items, and itemStart is how each item's first line begins.
	inItems   bool
	itemStart []byte
	// opened says that the document has the key apiVersion. A second one starts the output of another command.
	opened bool
}

func (r *reader) readYAML(in *bufio.Reader) error {
	c := &cutter{reader: r, current: piece{line: 1}, items: &list{reader: r}}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxObjectBytes)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
		if !c.opened && !r.found && bytes.HasPrefix(line, []byte("cluster:")) {
			return ErrProfile
		}
		c.take(line, number)
		if len(c.current.text) > maxObjectBytes {
			return fmt.Errorf("line %d: %w", number, errObjectTooLarge)
		}
		if len(c.ready) >= runtime.GOMAXPROCS(0) {
			if err := c.convert(); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errObjectTooLarge
	} else if lines.Err() != nil {
		return lines.Err()
	}
	c.endDocument(0)
	return c.convert()
}

func (c *cutter) take(line []byte, number int) {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	switch {
	case len(content) == 0 || content[0] == '#':
	case indent == 0 && documentMark.Match(line):
		c.endDocument(number)
		line = bytes.TrimSpace(line[len("---"):])
	case indent == 0 && line[0] == '%': // a directive, which kubectl has no use for either
		line = nil
	case indent == 0 && line[0] != '-':
		if bytes.HasPrefix(line, []byte("apiVersion:")) {
			if c.opened {
				c.endDocument(number)
			}
			c.opened = true
		}
		c.inItems, c.itemStart = string(bytes.TrimSpace(line)) == itemsKey, nil
	case c.inItems && c.itemStart == nil:
		c.itemStart = append(bytes.Clone(line[:indent]), '-')
	case c.inItems && len(c.current.text) > batchBytes && bytes.HasPrefix(line, c.itemStart):
		c.ready = append(c.ready, c.current)
		c.current = piece{text: []byte(itemsKey + "\n"), line: number - 1}
	}
	c.current.text = append(append(c.current.text, line...), '\n')
}

func (c *cutter) endDocument(nextLine int) {
	c.current.last = true
	c.ready = append(c.ready, c.current)
	c.current, c.inItems, c.opened = piece{line: nextLine}, false, false
}

func (c *cutter) convert() error {
	texts, err := inParallel(c.ready, piece.toJSON)
	for i, text := range texts {
		if err := c.split(c.ready[i], text); err != nil {
			return err
		}
	}
	c.ready = c.ready[:0]
	return err
}

func (c *cutter) split(p piece, text []byte) error {
	switch text[0] {
	case 'n': // null: an empty document
		return nil
	case '{', '[':
	default:
		return fmt.Errorf("line %d: this is neither JSON nor YAML objects: give kubectl get the flag -o json or -o yaml", p.line)
	}
	s := &splitter{in: bufio.NewReader(bytes.NewReader(text)), reader: c.reader}
	if err := s.document(c.items); err != nil || !p.last {
		return err
	}
	// kubectl writes a list's kind last, and nothing else shows that YAML is cut short.
	if text[0] == '{' && c.items.kind == "" {
		return errors.New("a list has items but no kind: if the file is cut short, save the dump again; if not, add kind: List")
	}
	items := c.items
	c.items = &list{reader: c.reader}
	return items.close()
}

func (p piece) toJSON() ([]byte, error) {
	var bomb *yamldoc.AliasError
	if err := yamldoc.CheckAliases(p.text); errors.As(err, &bomb) {
		bomb.Line += p.line - 1
		return nil, bomb
	}
	// Strict refuses a repeated key, which is how documents joined without --- would lose objects.
	text, err := yaml.YAMLToJSONStrict(p.text)
	if err != nil && bytes.Contains(p.text, []byte("<<")) {
		// It also takes a key that overrides a merged one for a repeat, which the newer parser does not.
		if err = yamlv3.Unmarshal(p.text, new(any)); err == nil {
			text, err = yaml.YAMLToJSON(p.text)
		}
	}
	if err == nil {
		return text, nil
	}
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	return nil, fmt.Errorf("line %d: not valid YAML (%.120s): keep only the output of kubectl get in the file, with --- between documents",
		p.line+cmp.Or(line, 1)-1, parts[2])
}
