package csvfile

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	stopwatch = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	dateStart = regexp.MustCompile(`^\d{1,4}[-/:]\d|^\d\d?\.\d\d?\.\d{4}|^\d\d?\.?[ -]\pL{3,}\.?[ -]\d|^[A-Za-z]`)
)

// Duration is Amount for a length of time, which may also be written 1h30m or 1:30:00.
func (t *Table) Duration(column int, unit int64) (length time.Duration, given bool) {
	text := t.Text(column)
	if strings.Contains(text, ":") {
		text = stopwatch.ReplaceAllString(text, "${1}h${2}m${3}s")
	}
	if strings.ContainsAny(text, "hm") {
		if length, err := time.ParseDuration(text); err == nil && length >= 0 && length < largest {
			return length, true
		}
	}
	value, given := t.Amount(column, Time, unit)
	return time.Duration(value), given
}

// clock is a way to give a moment. Those of one file must agree, or their differences mean nothing.
type clock string

const (
	counted clock = "a number"
	local   clock = "a date without a time zone"
	zoned   clock = "a date with a time zone"
)

type layout struct {
	format string
	clock  clock
}

// layouts leave out 01/02/2006, which is two different days.
var layouts = func() (all []layout) {
	for _, date := range []string{"2006-1-2", "2006/1/2", "2.1.2006"} {
		all = append(all, layout{date, local})
		for _, hour := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
			all = append(all, layout{date + hour, local})
			for _, zone := range []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " -0700 MST", " UTC"} {
				all = append(all, layout{date + hour + zone, zoned})
			}
		}
	}
	return all
}()

// calendar is what earlier moments were like.
type calendar struct {
	clock  clock
	layout layout
}

// Moment reads a date with a time, as the time since 1970, or else a number of unit since any zero.
func (t *Table) Moment(column int, unit int64) (at time.Duration, given bool) {
	text, kind := t.Text(column), counted
	if dateStart.MatchString(text) {
		date, ok := t.calendar.parse(text)
		switch {
		case !ok:
			t.Refuse(column, "%.40q is neither a number nor a date in digits that can be read in only one way: write it as 2025-12-31T23:59:59Z, or as a number", text)
		case date.Year() < 1900 || date.Year() > 2100:
			t.Refuse(column, "%.40q is out of range: give a year from 1900 to 2100, or leave the cell empty", text)
		default:
			at, given, kind = time.Duration(date.UnixNano()), true, t.calendar.layout.clock
		}
	} else {
		value, ok := t.signed(column, Time, unit)
		at, given = time.Duration(value), ok
	}
	if !given {
		return 0, false
	}
	if before := t.calendar.clock; before != "" && before != kind {
		t.Refuse(column, "%.40q is %s, and an earlier time is %s: write them all alike", text, kind, before)
		return 0, false
	}
	t.calendar.clock = kind
	return at, true
}

func (c *calendar) parse(text string) (date time.Time, ok bool) {
	fits := func(l layout) bool {
		parsed, err := time.Parse(l.format, text)
		if err == nil {
			date, c.layout = parsed, l
		}
		return err == nil
	}
	ok = fits(c.layout) || slices.ContainsFunc(layouts, fits)
	return date, ok
}
