package schedperf

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/podstorm/podstorm/internal/profile"
)

const (
	// maxShapes is how many templates or pools one op may become.
	maxShapes = 200
	// marker is an index that shows where a template puts it. It is a guess, to be checked against every object.
	marker = 918273645
)

// shapes gives like objects the same number, from 0, and returns the index of the first of each.
// It gives up, with nil, past maxShapes.
func shapes[T any](objects []*T) (shapeOf, firsts []int) {
	shapeOf = make([]int, len(objects))
	known := map[string]int{}
	for i, object := range objects {
		if i > 0 && object == objects[i-1] {
			shapeOf[i] = shapeOf[i-1]
			continue
		}
		key := string(asJSON(object))
		if _, seen := known[key]; !seen {
			if len(firsts) == maxShapes {
				return nil, nil
			}
			known[key], firsts = len(firsts), append(firsts, i)
		}
		shapeOf[i] = known[key]
	}
	return shapeOf, firsts
}

// withPlaceholder returns a copy of an object made for the index marker, with {index} in its place.
// That is nil if the marker stood where only a number can.
func withPlaceholder[T any](marked *T) *T {
	pattern := new(T)
	if json.Unmarshal(bytes.ReplaceAll(asJSON(marked), []byte(strconv.Itoa(marker)), []byte(profile.IndexPlaceholder)), pattern) != nil {
		return nil
	}
	return pattern
}

func alike[T any](a, b *T) bool { return bytes.Equal(asJSON(a), asJSON(b)) }

func asJSON[T any](object *T) []byte {
	text, _ := json.Marshal(object) // What was decoded from a manifest can be encoded.
	return text
}
