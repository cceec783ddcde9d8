package rest

import (
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// fieldValidation is what a write wants done about unknown and repeated fields. Empty means Warn.
type fieldValidation string

// strays are the unknown and repeated fields of a body. The decoder reports at most 100.
type strays []error

// maxWarningBytes keeps a huge field name from making headers that no client reads.
const maxWarningBytes = 256

// judge refuses the strays or warns of them. A patch may be judged again, so earlier warnings are replaced.
func (v fieldValidation) judge(found strays, header http.Header) error {
	if len(found) == 0 || v == metav1.FieldValidationIgnore {
		return nil
	}
	if v == metav1.FieldValidationStrict {
		return runtime.NewStrictDecodingError(found)
	}
	header.Del("Warning")
	for _, stray := range found {
		const miscellaneous = 299
		if warning, err := utilnet.NewWarningHeader(miscellaneous, "-", oneLine(stray.Error())); err == nil {
			header.Add("Warning", warning)
		}
	}
	return nil
}

func oneLine(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), maxWarningBytes)], "\n", ""), "")
}
