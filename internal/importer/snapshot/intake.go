package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/profile"
)

const maxNodes = 100_000

// intake collects objects as they are read, and at once lets go of all that scheduling does not read.
// Of two with one name, the later stays.
type intake struct {
	source string
	// live says that an API server was asked for every kind, and unreadable has the plurals that it refused.
	live       bool
	unreadable []string
	// counts is by kind, and includes what was not worth keeping.
	counts  map[string]int
	pods    map[key]*pod
	objects map[key]apikinds.Object
}

type key struct{ kind, namespace, name string }

func keyOf(object apikinds.Object) key {
	return key{reflect.TypeOf(object).Elem().Name(), object.GetNamespace(), object.GetName()}
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.namespace, other.namespace), cmp.Compare(k.name, other.name))
}

func newIntake(source string) *intake {
	return &intake{source: source, counts: map[string]int{}, pods: map[key]*pod{}, objects: map[key]apikinds.Object{}}
}

// read stops the reader at the first object that cannot be imported.
func (in *intake) read(ctx context.Context, name string, reader func(context.Context, func(apikinds.Object)) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var refusal error
	err := reader(ctx, func(object apikinds.Object) {
		if refusal != nil {
			return
		}
		if err := in.add(object); err != nil {
			refusal = fmt.Errorf("%s: %w", name, err)
			stop()
		}
	})
	return cmp.Or(refusal, err)
}

func (in *intake) add(object apikinds.Object) error {
	if object.GetUID() == "" {
		dump.Complete(object)
	}
	k := keyOf(object)
	if in.pods[k] == nil && in.objects[k] == nil {
		in.counts[k.kind]++
	}
	if in.counts["Node"] > maxNodes || in.counts["Pod"] > profile.MaxPlaced {
		return fmt.Errorf("a profile holds up to %s nodes and %s pods: import a part of the cluster", human.Count(maxNodes), human.Count(profile.MaxPlaced))
	}
	if stored, is := object.(*corev1.Pod); is {
		p := keptPod(stored)
		if in.pods[k] = p; p.finished || p.node == "" {
			return nil
		}
		return validate(k, p.Pod)
	}
	kept := keptObject(object)
	if kept == nil {
		delete(in.objects, k)
		return nil
	}
	in.objects[k] = kept
	return validate(k, kept)
}

// validate finds now, while the object has its own name, what would make the profile invalid.
func validate(k key, kept apikinds.Object) error {
	created := kept.DeepCopyObject().(apikinds.Object)
	created.SetName(k.name)
	apidefaults.Object(created)
	if errs := apivalidation.Object(created); len(errs) > 0 {
		return fmt.Errorf("%s %q would be refused by Kubernetes 1.34 (%w): correct it in a dump, or take it out", k.kind, path.Join(k.namespace, k.name), errs[0])
	}
	return nil
}

func (in *intake) has(kind, namespace, name string) bool {
	return in.objects[key{kind, namespace, name}] != nil
}

// cluster sorts everything, so that the profile does not depend on the order of the dump.
func (in *intake) cluster() *cluster {
	byKind := map[string][]apikinds.Object{}
	for _, k := range slices.SortedFunc(maps.Keys(in.objects), key.compare) {
		byKind[k.kind] = append(byKind[k.kind], in.objects[k])
	}
	c := &cluster{nodes: only[*corev1.Node](byKind["Node"])}
	for _, kind := range apikinds.Supporting {
		for _, object := range byKind[kind.Kind] {
			object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
			c.objects = append(c.objects, object)
		}
	}
	var strays, terminating int
	for _, k := range slices.SortedFunc(maps.Keys(in.pods), key.compare) {
		switch p := in.pods[k]; {
		case p.finished:
		case p.node == "":
			c.pending = append(c.pending, p)
		case !in.has("Node", "", p.node):
			strays++
		default:
			if c.pods = append(c.pods, p); p.terminating {
				terminating++
			}
		}
	}
	c.count(len(c.pending), "pod", "Left out: %s with no node yet.")
	c.count(strays, "pod", "Left out: %s on nodes that were not read.")
	c.count(terminating, "terminating pod", "Kept as if staying, with only the labels that an affinity rule reads: %s.")
	return c
}

func only[T apikinds.Object](objects []apikinds.Object) (typed []T) {
	for _, object := range objects {
		if object, is := object.(T); is {
			typed = append(typed, object)
		}
	}
	return typed
}
