package yamldoc

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// decodeScalar reads the text as written and lets the target's type decide,
// so that a label of 1.10 or true is that text.
func (v Value) decodeScalar(target reflect.Value) {
	switch {
	case v.hasCustomTag():
		v.refuse(fmt.Sprintf("%s is a YAML tag, which is not supported: quote the value if it is text", v.node.Tag))
	case target.Kind() == reflect.String:
		if v.expect(yaml.ScalarNode, "text, in quotes if it has ': ' or brackets") {
			target.SetString(v.node.Value)
		}
	case target.Kind() == reflect.Bool:
		v.decodeBool(target)
	case target.CanInt(), target.CanUint():
		v.decodeInteger(target)
	case target.CanFloat():
		number, err := strconv.ParseFloat(v.Text(), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			v.refuseAs("a number, such as 0.5")
			return
		}
		target.SetFloat(number)
	default:
		v.refuse("cannot be set from a file: remove it")
	}
}

func (v Value) hasCustomTag() bool {
	return v.node.Style&yaml.TaggedStyle != 0 && (!strings.HasPrefix(v.node.Tag, "!!") || v.node.Tag == "!!binary")
}

// decodeBool takes the words of YAML 1.1 too, as kubectl does.
func (v Value) decodeBool(target reflect.Value) {
	switch strings.ToLower(v.Text()) {
	case "true", "yes", "y", "on":
		target.SetBool(true)
	case "false", "no", "n", "off":
		target.SetBool(false)
	default:
		v.refuseAs("true or false")
	}
}

var (
	// A fraction is no integer even if it is zero: 5.000 may mean five thousand.
	integer     = regexp.MustCompile(`^[-+]?(\d[\d_]{0,40}(e\+?\d{1,2})?|0x[\da-f]{1,16}|0o[0-7]{1,22})$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[\d_]`)
	// A longer exponent would have the quantity parser compute a number of millions of digits.
	hugeExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)
)

func (v Value) decodeInteger(target reflect.Value) {
	text := strings.ToLower(v.Text())
	if leadingZero.MatchString(text) {
		if isFileMode := strings.HasSuffix(strings.ToLower(v.path), "mode"); !isFileMode {
			v.refuse(quote(text) + " could be octal or decimal: write it without leading zeros or thousands separators")
			return
		}
		text = "0o" + text[1:]
	}
	var number *big.Rat
	if integer.MatchString(text) {
		number, _ = new(big.Rat).SetString(text)
	}
	if number == nil {
		v.refuseAs("a whole number, such as 5000")
		return
	}
	switch n := number.Num(); {
	case target.CanInt() && n.IsInt64() && !target.OverflowInt(n.Int64()):
		target.SetInt(n.Int64())
	case target.CanUint() && n.IsUint64() && !target.OverflowUint(n.Uint64()):
		target.SetUint(n.Uint64())
	case target.CanUint() && n.Sign() < 0:
		v.refuseAs("a whole number that is not negative")
	default:
		v.refuse(fmt.Sprintf("%s is out of range: give a number that fits in %d bits", v.Text(), target.Type().Bits()))
	}
}

// decodeSelfDescribing handles the types that have a syntax of their own, and says whether target is one.
func (v Value) decodeSelfDescribing(target reflect.Value) bool {
	var err error
	switch into := target.Addr().Interface().(type) {
	case *resource.Quantity:
		v.decodeQuantity(into)
	case *metav1.Duration:
		if into.Duration, err = time.ParseDuration(v.Text()); err != nil {
			v.refuseAs("a duration with its unit, such as 500ms, 30s or 1h30m")
		}
	case json.Unmarshaler:
		err = into.UnmarshalJSON(v.appendJSON(nil))
	case encoding.TextUnmarshaler:
		if v.expect(yaml.ScalarNode, "a single value") {
			err = into.UnmarshalText([]byte(v.Text()))
		}
	default:
		return false
	}
	if err != nil {
		v.refuse(err.Error())
	}
	return true
}

func (v Value) decodeQuantity(into *resource.Quantity) {
	const longest = 64
	if text := strings.TrimSpace(v.Text()); len(text) <= longest && strings.ContainsAny(text, "0123456789") && !hugeExponent.MatchString(text) {
		if amount, err := resource.ParseQuantity(text); err == nil {
			*into = amount
			return
		}
	}
	v.refuseAs("an amount, such as 4, 100m or 32Gi")
}
