package trace

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/csvfile"
	"github.com/podstorm/podstorm/internal/tracefile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// mapping says where a file has each field. Those that it does not name are found by their headers.
type mapping struct {
	// flag is how the user adds to it.
	flag   string
	fields []*field
	chosen map[*field]choice
}

// choice has an empty header for a field that is to be left out.
type choice struct {
	header, unit string
	optional     bool
}

func newMapping(flag string, fields []*field) *mapping {
	return &mapping{flag, fields, map[*field]choice{}}
}

// add reads entries of the form FIELD=HEADER[:UNIT], which replace earlier ones.
func (m *mapping) add(entries []string, optional []*field) error {
	var names []string
	for _, f := range m.fields {
		names = append(names, f.name)
	}
	for _, entry := range entries {
		name, header, found := strings.Cut(entry, "=")
		i := slices.Index(names, strings.ToLower(strings.TrimSpace(name)))
		switch {
		case !found:
			return fmt.Errorf("%s %q: give FIELD=HEADER or FIELD=HEADER:UNIT, such as memory=mem:Mi", m.flag, entry)
		case i < 0:
			return fmt.Errorf("%s %q: there is no field %q: %s", m.flag, entry, name, yamldoc.Suggest(name, names))
		}
		f := m.fields[i]
		c := choice{header: strings.TrimSpace(header), optional: slices.Contains(optional, f)}
		if colon := strings.LastIndexByte(c.header, ':'); colon > 0 && f.units != nil {
			if c.header, c.unit = c.header[:colon], strings.TrimSpace(c.header[colon+1:]); !f.hasUnit(c.unit) {
				return fmt.Errorf("%s %q: there is no unit %q: give %s", m.flag, entry, c.unit, f.units.Names)
			}
		}
		m.chosen[f] = c
	}
	return nil
}

// holds says whether the column under a header is the field's.
func (m *mapping) holds(f *field, header string) bool {
	if c, isChosen := m.chosen[f]; isChosen {
		return c.header != "" && csvfile.Key(c.header) == csvfile.Key(header)
	}
	for _, c := range m.chosen {
		if c.header != "" && csvfile.Key(c.header) == csvfile.Key(header) {
			return false
		}
	}
	_, is := f.recognize(header)
	return is
}

// unitOf is the unit that the mapping or the header gives, if any.
func (m *mapping) unitOf(f *field, header string) string {
	unit, _ := f.recognize(header)
	return cmp.Or(m.chosen[f].unit, f.unitAtEnd(header), unit)
}

// sheet is a table whose columns are known.
type sheet struct {
	*csvfile.Table
	*mapping
	name    string
	columns map[*field]column
	// spellings has the label values so far.
	spellings map[spelling]string
}

type spelling struct {
	field *field
	lower string
}

// column has an index of -1 if the file lacks it.
type column struct {
	index int
	unit  string
	size  int64
	// assumed says that neither the header nor the mapping gave the unit.
	assumed bool
}

func (m *mapping) open(name string, source io.Reader, decimal byte) (*sheet, error) {
	table, err := csvfile.New(name, source, csvfile.Options{
		Known: func(header string) bool {
			return slices.ContainsFunc(m.fields, func(f *field) bool { return m.holds(f, header) })
		},
		Decimal: decimal, IfAmbiguous: "add --decimal point or --decimal comma",
	})
	if err != nil {
		return nil, err
	}
	s := &sheet{table, m, name, map[*field]column{}, map[spelling]string{}}
	for _, f := range m.fields {
		s.columns[f] = s.find(f)
	}
	return s, s.Err()
}

func (s *sheet) find(f *field) column {
	c := column{index: -1}
	for i, header := range s.Header {
		if !s.holds(f, header) {
			continue
		}
		if c.index >= 0 {
			s.Refuse(i, "this and %.60q could both be the %s: choose one with %s %[2]s=HEADER, or rename one", s.Header[c.index], f.name, s.flag)
		}
		c.index, c.unit = i, s.unitOf(f, header)
	}
	if chosen := s.chosen[f]; c.index < 0 && chosen.header != "" && !chosen.optional {
		s.refuseHeader(fmt.Sprintf("there is no column %q", chosen.header), f)
	}
	if f == start || f == end { // They are on the clock of the arrivals, or of each other.
		c.unit = cmp.Or(c.unit, s.columns[start].unit, s.columns[arrival].unit)
	}
	if c.index >= 0 && f.units != nil {
		c.assumed, c.unit = c.unit == "", cmp.Or(c.unit, f.unit)
		c.size = f.units.Size(c.unit)
	}
	return c
}

func (s *sheet) refuseHeader(problem string, f *field) {
	s.Refuse(-1, "%s among %.60q: name it with %s %s=HEADER. The file needs a row of headers, and commas, semicolons, tabs or | between its cells",
		problem, s.Header[:min(len(s.Header), 30)], s.flag, f.name)
}

func (s *sheet) has(f *field) bool { return s.columns[f].index >= 0 }

// totals are what spreadsheets and people call the row that adds up the others.
var totals = []string{"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt", "gesamtergebnis"}

// refuseTotals keeps such a row from becoming one huge pod or node.
func (s *sheet) refuseTotals() {
	if label := s.Cell(0); slices.Contains(totals, csvfile.Key(label)) {
		s.Refuse(-1, "%.40q looks like a row of totals: remove it, or give it another name", label)
	}
}

// amount is 0 for an empty cell.
func (s *sheet) amount(f *field) (value int64, given bool) {
	c := s.columns[f]
	return s.Amount(c.index, f.units, c.size)
}

// amounts also says whether a cell of CPU or memory was empty.
func (s *sheet) amounts() (all amounts, unknown bool) {
	for i, f := range amountFields {
		value, given := s.amount(f)
		if why, c := tracefile.Implausible(amountNames[i], value), s.columns[f]; why != "" {
			s.Refuse(c.index, "%.40q %s, as a bare number is in %s: give the column's unit with %s %s=HEADER:UNIT (%s)", s.Text(c.index), why, c.unit, s.flag, f.name, f.units.Names)
		}
		all[i], unknown = value, unknown || !given && s.has(f) && (f == cpu || f == memory)
	}
	return all, unknown
}

// describe tells the user how the columns were taken, which no check could do for them.
func (s *sheet) describe() string {
	var used []string
	unused := slices.Clone(s.Header)
	for _, f := range s.fields {
		if c := s.columns[f]; c.index >= 0 {
			used = append(used, strings.TrimSuffix(fmt.Sprintf("%s=%s:%s", f.name, s.Header[c.index], c.unit), ":"))
			unused[c.index] = ""
		}
	}
	text := strings.Join(used, ", ") + "."
	if unused = slices.DeleteFunc(unused, func(header string) bool { return header == "" }); len(unused) > 0 {
		text += fmt.Sprintf(" Not used: %.300s.", strings.Join(unused, ", "))
	}
	return text
}
