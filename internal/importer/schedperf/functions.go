package schedperf

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template"
)

var errTooLong = fmt.Errorf("the template makes too much text: the limits are %d KiB, and %d values in a call", maxTemplateBytes>>10, maxOperands)

// functions are upstream's, old and new, and the built-in ones that make text, with a limit.
var functions = template.FuncMap{
	"AddFloat": fold(add), "AddInt": whole(fold(add)),
	"SubtractFloat": fold(subtract), "SubtractInt": whole(fold(subtract)),
	"MultiplyFloat": fold(multiply), "MultiplyInt": whole(fold(multiply)),
	"DivideFloat": fold(divide), "DivideInt": whole(fold(divide)), "div": whole(fold(divide)),
	"Mod": whole(fold(remainder)), "mod": whole(fold(remainder)),
	"Int": whole(fold(add)), "JSON": toJSON,

	"print": limited(fmt.Sprint), "println": limited(fmt.Sprintln),
	"html": limited(template.HTMLEscaper), "js": limited(template.JSEscaper), "urlquery": limited(template.URLQueryEscaper),
	"printf": printf,
}

var errByZero = errors.New("division by zero")

func add(a, b float64) (float64, error)      { return a + b, nil }
func subtract(a, b float64) (float64, error) { return a - b, nil }
func multiply(a, b float64) (float64, error) { return a * b, nil }

func divide(a, b float64) (float64, error) {
	if b == 0 {
		return 0, errByZero
	}
	return a / b, nil
}

func remainder(a, b float64) (float64, error) {
	if int(b) == 0 {
		return 0, errByZero
	}
	return float64(int(a) % int(b)), nil
}

// fold applies an operation from left to right, to numbers of any type or in text.
func fold(operation func(a, b float64) (float64, error)) func(...any) (float64, error) {
	return func(operands ...any) (result float64, err error) {
		for i, operand := range operands {
			number, err := strconv.ParseFloat(fmt.Sprint(operand), 64)
			if err != nil {
				return 0, fmt.Errorf("%v is not a number: is it missing from the op's templateParams?", operand)
			}
			if i == 0 {
				result = number
			} else if result, err = operation(result, number); err != nil {
				return 0, err
			}
		}
		return result, nil
	}
}

func whole(function func(...any) (float64, error)) func(...any) (int, error) {
	return func(operands ...any) (int, error) {
		result, err := function(operands...)
		return int(result), err
	}
}

// maxOperands keeps one call from making gigabytes before its result can be measured.
const maxOperands = 32

func limited(function func(...any) string) func(...any) (string, error) {
	return func(operands ...any) (string, error) {
		if len(operands) <= maxOperands {
			if text := function(operands...); len(text) <= maxTemplateBytes {
				return text, nil
			}
		}
		return "", errTooLong
	}
}

func printf(format string, operands ...any) (string, error) {
	if strings.Count(format, "%") > maxOperands {
		return "", errTooLong
	}
	return limited(func(operands ...any) string { return fmt.Sprintf(format, operands...) })(operands...)
}

func toJSON(value any) (string, error) {
	var out bounded
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSpace(string(out.text)), err
}

// bounded collects a template's output.
type bounded struct{ text []byte }

func (b *bounded) Write(more []byte) (int, error) {
	if len(b.text)+len(more) > maxTemplateBytes {
		return 0, errTooLong
	}
	b.text = append(b.text, more...)
	return len(more), nil
}
