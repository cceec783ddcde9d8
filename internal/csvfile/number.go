package csvfile

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// largest leaves room for the difference of two values.
const largest = 1<<62 - 1

const (
	digits = "0123456789"
	// inNumber has the digits, and all that stands between them in one country or another.
	inNumber = digits + ".,'’_ \u00a0\u202f"
)

// Amount reads a cell such as 1.5, 1,5 or 1500m. A bare number is in unit, which is a size of units.
// given is false for an empty cell, and after a problem.
func (t *Table) Amount(column int, units *Units, unit int64) (value int64, given bool) {
	if value, given = t.signed(column, units, unit); value < 0 {
		t.Refuse(column, "%.40q is negative: give 0 or more, or leave the cell empty", t.Text(column))
		return 0, false
	}
	return value, given
}

func (t *Table) signed(column int, units *Units, unit int64) (value int64, given bool) {
	text := t.Text(column)
	if text == "" {
		return 0, false
	}
	n, suffix := splitNumber(text)
	if suffix != "" {
		unit = units.Size(suffix)
	}
	if unit == 0 || !t.settleMarks(column, &n) {
		t.Refuse(column, "%.40q is not a number: give digits, bare or with a unit (%s)", text, units.Names)
		return 0, false
	}
	if value, given = n.times(unit); !given {
		t.Refuse(column, "%.40q is too large: check the unit of the column", text)
	}
	return value, given
}

// number has all its digits and marks in whole, until those are settled.
type number struct {
	negative                  bool
	whole, fraction, exponent string
}

func splitNumber(text string) (n number, suffix string) {
	if text, n.negative = strings.CutPrefix(text, "-"); !n.negative {
		text = strings.TrimPrefix(text, "+")
	}
	suffix = strings.TrimLeft(text, inNumber)
	n.whole = strings.TrimSpace(text[:len(text)-len(suffix)])
	if len(suffix) > 1 && (suffix[0] == 'e' || suffix[0] == 'E') {
		power := suffix[1:]
		if power[0] == '+' || power[0] == '-' {
			power = power[1:]
		}
		if rest := strings.TrimLeft(power, digits); rest != power {
			n.exponent, suffix = suffix[:len(suffix)-len(rest)], strings.TrimSpace(rest)
		}
	}
	return n, suffix
}

// times keeps every digit of a time since 1970, which a float64 would not.
func (n number) times(unit int64) (value int64, fits bool) {
	whole, rest := "0"+n.whole, "0."+n.fraction
	if n.exponent != "" {
		whole, rest = "0", whole+"."+n.fraction+n.exponent
	}
	exact, tooLong := strconv.ParseInt(whole, 10, 64)
	inexact, _ := strconv.ParseFloat(rest, 64) // Past its range it is infinite.
	if tooLong != nil || (float64(exact)+inexact)*float64(unit) >= largest {
		return 0, false
	}
	if value = exact*unit + int64(math.Round(inexact*float64(unit))); n.negative {
		return -value, true
	}
	return value, true
}

// marks is what the numbers have shown of the point and of the comma.
type marks [2]struct {
	isDecimal bool
	// doubt is about the first number that took it for the decimal mark, and did not show it.
	doubt error
}

// settleMarks leaves only digits in n, or returns false. The mark of 1,000 is taken to be
// decimal for now, and the file is refused at its end unless the others have borne that out.
func (t *Table) settleMarks(column int, n *number) bool {
	last := strings.LastIndexAny(n.whole, ".,")
	if last >= 0 {
		mark, before, after := n.whole[last], n.whole[:last], n.whole[last+1:]
		which, isDecimal := strings.IndexByte(".,", mark), strings.IndexByte(before, mark) < 0
		switch seen := &t.marks[which]; {
		case t.options.Decimal != 0:
			isDecimal = mark == t.options.Decimal && isDecimal
			if !isDecimal && strings.IndexByte(n.whole, t.options.Decimal) >= 0 {
				return false
			}
		case !isDecimal:
			t.marks[1-which].isDecimal = true
		case len(after) != 3 || !leadsGroups(before) || n.exponent != "":
			seen.isDecimal = true
		case seen.doubt == nil:
			seen.doubt = t.problem(column, fmt.Sprintf("%q is ambiguous, as %q may mark the decimals or the thousands: %s", n.whole, mark, t.options.IfAmbiguous))
		}
		if isDecimal {
			n.whole, n.fraction = before, after
		}
	}
	n.whole = ungroup(n.whole)
	return len(n.whole)+len(n.fraction) > 0 && allDigits(n.whole) && allDigits(n.fraction)
}

// doubt is about a number that the rest of the file has not settled.
func (t *Table) doubt() error {
	point, comma := t.marks[0], t.marks[1]
	// Where a comma marks the decimals, spreadsheets separate cells with something else.
	if (point.isDecimal || t.reader.Comma == ',') && !comma.isDecimal {
		point.doubt = nil
	}
	if comma.isDecimal && !point.isDecimal {
		comma.doubt = nil
	}
	return cmp.Or(comma.doubt, point.doubt)
}

// ungroup joins digits that stand in threes, and returns any other text as it is.
func ungroup(text string) string {
	rest := strings.TrimLeft(text, digits)
	if rest == "" {
		return text
	}
	_, size := utf8.DecodeRuneInString(rest)
	groups := strings.Split(text, rest[:size])
	for i, group := range groups {
		if i == 0 && !leadsGroups(group) || i > 0 && len(group) != 3 {
			return text
		}
	}
	return strings.Join(groups, "")
}

func leadsGroups(text string) bool {
	return len(text) >= 1 && len(text) <= 3 && text[0] != '0' && allDigits(text)
}

func allDigits(text string) bool { return strings.TrimLeft(text, digits) == "" }
