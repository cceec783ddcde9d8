// Package dump reads a cluster as a stream, from the output of kubectl get or
// from its API server, so that memory follows what the caller keeps. Unknown
// fields and kinds are passed over, since a cluster may be of any version.
package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/textfile"
)

const (
	// MaxBytes limits a dump.
	MaxBytes = 8 << 30
	// maxObjectBytes is far above what an API server stores.
	maxObjectBytes = 32 << 20
	batchBytes     = 1 << 20
)

// ErrProfile says that a text is a Podstorm profile.
var ErrProfile = errors.New("this is a profile, not the output of kubectl get")

var errObjectTooLarge = fmt.Errorf("one object is larger than the limit of %d MiB", maxObjectBytes>>20)

// kindSpelling tells a slip, which must not drop an object unnoticed, from a kind that is merely unknown.
var kindSpelling = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

// item is one object, still as JSON.
type item struct {
	kind, apiVersion string
	text             []byte
	line             int // zero if unknown
}

type reader struct {
	ctx     context.Context
	visit   func(apikinds.Object)
	batch   []item
	batched int // bytes
	// found says that the input had a list or an object, of whatever kind.
	found bool
}

// Read passes each node, pod and supporting object in JSON or YAML to visit, in order. Every error starts with name.
func Read(ctx context.Context, name string, source io.Reader, visit func(apikinds.Object)) error {
	r := &reader{ctx: ctx, visit: visit}
	if err := r.read(source); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (r *reader) read(source io.Reader) error {
	in, err := textfile.Stream(source, MaxBytes)
	if err != nil {
		return err
	}
	if isJSON(in) {
		err = r.readJSON(in)
	} else {
		err = r.readYAML(in)
	}
	if err == nil && !r.found {
		err = errors.New("holds no Kubernetes objects: save the output of kubectl get with -o json or -o yaml")
	}
	if err != nil {
		return err
	}
	return r.flush()
}

// isJSON tells JSON from YAML, whose flow style also opens with a bracket, by the quotes on the first key.
func isJSON(in *bufio.Reader) bool {
	start, _ := in.Peek(4096) // a failure comes back with the next read
	start = bytes.TrimSpace(start)
	key := bytes.TrimLeft(start, "[{ \t\r\n")
	return len(key) < len(start) && bytes.HasPrefix(key, []byte(`"`))
}

func (r *reader) add(it item) error {
	r.found = true
	if it.kind == "" {
		return it.errorf("an object has no kind: save the output of kubectl get with -o json or -o yaml")
	}
	if !kindSpelling.MatchString(it.kind) || strings.EqualFold(it.kind, "Node") && it.kind != "Node" || strings.EqualFold(it.kind, "Pod") && it.kind != "Pod" {
		return it.errorf("%q is not how a kind is spelt: write it as in Node or PriorityClass", it.kind)
	}
	if strings.HasSuffix(it.kind, "List") {
		return nil
	}
	r.batch = append(r.batch, it)
	if r.batched += len(it.text); r.batched < batchBytes {
		return nil
	}
	return r.flush()
}

// flush decodes the batch on all cores.
func (r *reader) flush() error {
	objects, err := inParallel(r.batch, item.decode)
	for _, object := range objects {
		if object != nil {
			r.visit(object)
		}
	}
	r.batch, r.batched = r.batch[:0], 0
	return cmp.Or(err, r.ctx.Err())
}

// inParallel maps inputs in order, or returns the error of the first that fails.
func inParallel[In, Out any](inputs []In, convert func(In) (Out, error)) ([]Out, error) {
	outputs, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	cores := runtime.GOMAXPROCS(0)
	for first := range cores {
		group.Go(func() error {
			for i := first; i < len(inputs); i += cores {
				outputs[i], errs[i] = convert(inputs[i])
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), cmp.Or(errs...)); err != nil {
		return nil, err
	}
	return outputs, nil
}

// decode returns nil for a kind that does not bear on scheduling.
func (it item) decode() (apikinds.Object, error) {
	object := it.empty()
	if object == nil {
		return nil, nil
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(it.text, object); err != nil {
		return nil, it.errorf("%s cannot be read: %s: correct it, or save the dump again", it.title(), strings.TrimPrefix(err.Error(), "json: "))
	}
	if object.GetName() == "" {
		return nil, it.errorf("a %s has no metadata.name: give it one", it.kind)
	}
	object.SetManagedFields(nil)
	delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	return object, nil
}

// empty goes by the group too, since custom resources reuse names such as Service and Node.
func (it item) empty() apikinds.Object {
	group := schema.FromAPIVersionAndKind(it.apiVersion, it.kind).Group
	switch {
	case group == "" && it.kind == "Pod":
		return new(corev1.Pod)
	case group == "" && it.kind == "Node":
		return new(corev1.Node)
	}
	for _, kind := range apikinds.Supporting {
		if kind.Kind == it.kind && (kind.Group == group || it.apiVersion == "") {
			return kind.New()
		}
	}
	return nil
}

func (it item) title() string {
	var named struct{ Metadata struct{ Name string } }
	if json.Unmarshal(it.text, &named) != nil {
		return "a " + it.kind
	}
	return fmt.Sprintf("%s %q", it.kind, named.Metadata.Name)
}

func (it item) errorf(format string, args ...any) error {
	if it.line == 0 {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("line %d: %w", it.line, fmt.Errorf(format, args...))
}

// list gives the items of a typed list, such as a NodeList, their kind. The list may name its own only after them.
type list struct {
	reader           *reader
	kind, apiVersion string
	waiting          []item
}

func (l *list) add(it item) error {
	if it.kind != "" {
		return l.reader.add(it)
	}
	if l.kind == "" {
		l.waiting = append(l.waiting, it)
		return nil
	}
	it.kind, it.apiVersion = strings.TrimSuffix(l.kind, "List"), l.apiVersion
	return l.reader.add(it)
}

func (l *list) close() error {
	l.reader.found = true
	l.kind = cmp.Or(l.kind, "List")
	for _, it := range l.waiting {
		if err := l.add(it); err != nil {
			return err
		}
	}
	return nil
}
