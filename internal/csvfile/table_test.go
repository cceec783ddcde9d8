package csvfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func open(text string, decimal byte) (*Table, error) {
	known := func(name string) bool { return slices.Contains([]string{"name", "size", "at"}, Key(name)) }
	return New("t.csv", strings.NewReader(text), Options{Known: known, Decimal: decimal, IfAmbiguous: "say which"})
}

// each joins what cell makes of every row, or returns the error.
func each(text string, decimal byte, cell func(*Table) string) string {
	table, err := open(text, decimal)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for table.Next() {
		rows = append(rows, cell(table))
	}
	if table.Err() != nil {
		return table.Err().Error()
	}
	return strings.Join(rows, " ")
}

func nameAndSize(t *Table) string {
	size, _ := t.Amount(len(t.Header)-1, Count, 1000)
	return fmt.Sprintf("%s=%d", t.Text(0), size)
}

func TestEveryWayToSaveATableReadsAlike(t *testing.T) {
	const clean = "name,size\nzoë,1.5\nb,2\n"
	inUTF16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tsize\r\nzoë\t1,5\r\nb\t2\r\n")
	for way, text := range map[string]string{
		"clean":               clean,
		"byte-order mark":     "\ufeff" + clean,
		"UTF-16":              inUTF16,
		"Latin-1":             strings.Replace(clean, "ë", "\xeb", 1),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last line end":    strings.TrimSpace(clean),
		"semicolons":          "name;size\nzoë;1,5\nb;2\n",
		"bars":                strings.ReplaceAll(clean, ",", "|"),
		"sep":                 "sep=;\nname;size\nzoë;1.5\nb;2\n",
		"titles":              "Pods, by \"name\", size and more\n\nname\n,,\n" + clean,
		"empty rows":          "\n\nname,size\n,\nzoë,1.5\n\n  \nb,2\n,\n\x1a",
		"padding and case":    " NAME , Size \n zoë , 1.5 \nb,\t2\n",
		"quotes":              "\"name\", \"size\"\n\"zoë\", \"1,5\"\n\"b\",\"2\"\n",
		"trailing separators": strings.ReplaceAll(clean, "\n", ",\n"),
		"joined, with a note": "name,size\nzoë,1.5\n# the second\n\ufeffname,size\nb,2\n",
		"empty cells, tabs":   "name\tat\tsize\nzoë\t\t1.5\nb\t\t2\n",
	} {
		if got := each(text, 0, nameAndSize); got != "zoë=1500 b=2000" {
			t.Errorf("%s: %s", way, got)
		}
	}
}

func TestABrokenTableIsRefusedAtItsLine(t *testing.T) {
	for _, c := range [][2]string{
		{"", "t.csv: is empty"},
		{"\x00\x01\x02\x00\x00\x00", "t.csv: holds binary data"},
		{"Title\r\rname,size\ra,1\rb\r", "t.csv:5: the row has 1 cells, and the header 2"},
		{"name,size\na,1,5\n", "t.csv:2: the row has 3 cells, and the header 2"},
		{"name,at,size\na,1,2\nb,1,000,\n", "t.csv:3: the row has 4 cells, and those above it 3"},
		{"name,size\n\"a\nb\",1\n\"c,2\nd,3\n", "t.csv:4: a quote is misplaced"},
		{"name,size\n\"a" + strings.Repeat("b,1\n", 1<<19), "t.csv: after line 1: a row is longer than 1 MiB"},
		{"name,size\na,1\nb,many\n", `t.csv:3: column "size": "many" is not a number`},
	} {
		if got := each(c[0], 0, nameAndSize); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%.40q: got %q, want %q", c[0], got, c[1])
		}
	}
}

// column is a table of these cells under the header size.
func column(separator, cells string) string {
	text := "name" + separator + "size\n"
	for cell := range strings.SplitSeq(cells, "/ ") {
		text += "=" + separator + `"` + strings.TrimSpace(cell) + "\"\n"
	}
	return text
}

func TestNumbersAreNeverGuessed(t *testing.T) {
	for _, c := range []struct {
		separator string
		decimal   byte
		cells     string
		want      string
	}{
		{",", 0, "1.250 / .5 / 2. / +3 / 1e3 / 2,5E-2 / N/A", "ambiguous"},
		{",", 0, "1.250 / .5 / 2. / +3 / 1e3 / 2.5E-2 / N/A", "1250 500 2000 3000 1000000 25 0"},
		{",", 0, "500m / 2 cores / 50%", "500 2000 500"},
		{",", 0, "1,000,000 / 1,234.5 / 1 000 / 1'000", "1000000000 1234500 1000000 1000000"},
		{";", 0, "1.234,5 / 0,125 / 1,250", "1234500 125 1250"},
		{";", 0, "1,250 / 1,5", "1250 1500"},
		{"\t", 0, "1.250 / 1234.500", "1250 1234500"},
		{",", 0, "7 / 1,000", `t.csv:3: column "size": "1,000" is ambiguous`},
		{",", 0, "1,000 / 0.5", "ambiguous"},
		{";", 0, "1.000", "ambiguous"},
		{";", 0, "1.000 / 0,5", "ambiguous"},
		{";", 0, "1.000 / 1.000.000", "ambiguous"},
		{";", ',', "1.000 / 1,000", "1000000 1000"},
		{";", '.', "1.000 / 1,000", "1000 1000000"},
		{";", ',', "1.5", "not a number"},
		{";", '.', "0,500", "not a number"},
		{";", '.', "1.000.000", "not a number"},
		{",", 0, "1,00,0", "not a number"},
		{",", 0, "12 34", "not a number"},
		{",", 0, "2Gi", "not a number"},
		{",", 0, "0x10", "not a number"},
		{",", 0, "-1", "negative"},
		{",", 0, "1e999999999", "too large"},
		{",", 0, "99999999999999999999", "too large"},
	} {
		got := each(column(c.separator, c.cells), c.decimal, func(t *Table) string { return nameAndSize(t)[2:] })
		rightlyRefused := strings.HasPrefix(got, "t.csv") && strings.Contains(got, c.want) && !allDigits(c.want[:1])
		if got != c.want && !rightlyRefused {
			t.Errorf("%s between %q: got %q, want %q", c.cells, c.separator, got, c.want)
		}
	}
}

func TestTimes(t *testing.T) {
	moment := func(t *Table) string {
		at, _ := t.Moment(1, int64(time.Second))
		return time.Unix(0, int64(at)).UTC().Format("02T15:04:05.999999999")
	}
	length := func(t *Table) string {
		length, _ := t.Duration(1, int64(time.Millisecond))
		return length.String()
	}
	for _, c := range []struct {
		read        func(*Table) string
		cells, want string
	}{
		{moment, "1700000000.000000001 / 90min / -1", "14T22:13:20.000000001 01T01:30:00 31T23:59:59"},
		{moment, "2025-03-04T05:06:07Z / 2025-03-04 05:06:07.25+01:00 / 2025-03-04 05:06:07 -0100 XYZ", "04T05:06:07 04T04:06:07.25 04T06:06:07"},
		{moment, "2025-03-04 / 2025/03/04 05:06 / 04.03.2025 05:06:07", "04T00:00:00 04T05:06:00 04T05:06:07"},
		{moment, "03/04/2025 05:06", "in only one way"},
		{moment, "4 Mar 2025 05:06", "nor a date in digits"},
		{moment, "0001-01-01T00:00:00Z", "out of range"},
		{moment, "2025-03-04T05:06:07Z / 12", "write them all alike"},
		{moment, "2025-03-04T05:06:07Z / 2025-03-04T05:06:07", "write them all alike"},
		{moment, "1700000000000", "too large"},
		{length, "1500 / 1h30m / 2d / 1,5 min / 26:03:04.5", "1.5s 1h30m0s 48h0m0s 1m30s 26h3m4.5s"},
		{length, "03:04", "not a number"},
	} {
		if got := each(column(",", c.cells), 0, c.read); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.cells, got, c.want)
		}
	}
}

func TestAnyCountrysNumbersAreReadRightOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SampledFrom([][2]string{{"", "."}, {"", ","}, {",", "."}, {".", ","}, {"\u00a0", ","}, {"'", "."}}).Draw(t, "thousands and decimal")
		var cells, want []string
		for _, milli := range rapid.SliceOfN(rapid.Int64Range(0, 1e10), 1, 4).Draw(t, "amounts") {
			if rapid.Bool().Draw(t, "whole") {
				milli -= milli % 1000
			}
			cell := fmt.Sprint(milli / 1000)
			for i := len(cell) - 3; i > 0; i -= 3 {
				cell = cell[:i] + marks[0] + cell[i:]
			}
			if milli%1000 > 0 {
				cell += marks[1] + strings.TrimRight(fmt.Sprintf("%03d", milli%1000), "0")
			}
			cells, want = append(cells, cell), append(want, fmt.Sprint("==", milli))
		}
		text := column(";", strings.Join(cells, "/ "))
		if got := each(text, 0, nameAndSize); got != strings.Join(want, " ") && !strings.Contains(got, "ambiguous") {
			t.Fatalf("%q reads as %s", cells, got)
		}
		if got := each(text, marks[1][0], nameAndSize); got != strings.Join(want, " ") {
			t.Fatalf("with its mark given, %q reads as %s", cells, got)
		}
	})
}

func FuzzTable(f *testing.F) {
	f.Add("Title\nname;size;at\r\na;1.234,5;2025-03-04 05:06\n")
	f.Add("\xff\xfea\x00t\x00\n\x001\x00")
	f.Add("size,at\n\"1,000\",1e3ms\n2Gi,1:30:00\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(*Table, int) int64{
			func(table *Table, i int) int64 { size, _ := table.Amount(i, Bytes, 1); return size },
			func(table *Table, i int) int64 { length, _ := table.Duration(i, 1e9); return int64(length) },
			func(table *Table, i int) int64 { at, _ := table.Moment(i, 1e9); return int64(at.Abs()) },
		} {
			table, err := open(text, 0)
			for err == nil && table.Next() {
				if value := read(table, len(table.Header)-1); value < 0 || value > 1<<62+1<<20 {
					t.Fatalf("line %d gives %d", table.Line(), value)
				}
			}
			if err == nil {
				err = table.Err()
			}
			if err != nil && !strings.HasPrefix(err.Error(), "t.csv:") {
				t.Fatalf("the error names no file: %v", err)
			}
		}
	})
}
