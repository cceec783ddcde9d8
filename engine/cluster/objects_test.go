package cluster_test

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestATableAndItsListenerMatchAMap(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		c := cluster.New()
		first := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "x", Name: "a"}}
		c.SetObject(first)
		c.SetObject(&corev1.PersistentVolumeClaim{ObjectMeta: first.ObjectMeta})
		table, want, heard := cluster.TableOf[*corev1.Service](c), map[string]*corev1.Service{"xa": first}, map[*corev1.Service]bool{}
		table.OnChange(func(old, service *corev1.Service) {
			delete(heard, old)
			if service != nil {
				heard[service] = true
			}
		})
		for range 40 {
			namespace, name := fixture.OneOf(t, "namespace", "x", "y", "z"), fixture.OneOf(t, "name", "a", "b", "c")
			service, key := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, namespace+name
			before, revision := want[key], table.Revision()
			change := c.DeleteObject
			if delete(want, key); rapid.Bool().Draw(t, "set") {
				change, want[key] = c.SetObject, service
			}
			old, _ := change(service).(*corev1.Service)
			now, _ := table.Get(namespace, name)
			if old != before || now != want[key] || (table.Revision() > revision) != (old != now) {
				t.Fatalf("%s went from %p to %p, revision %d to %d; want %p to %p", key, old, now, revision, table.Revision(), before, want[key])
			}
			byNamespace := slices.Concat(slices.Collect(table.InNamespace("x")), slices.Collect(table.InNamespace("y")), slices.Collect(table.InNamespace("z")))
			for _, listed := range [][]*corev1.Service{slices.Collect(table.All()), byNamespace, slices.Collect(maps.Keys(heard))} {
				got := map[string]*corev1.Service{}
				for _, s := range listed {
					got[s.Namespace+s.Name] = s
				}
				if !maps.Equal(got, want) || len(listed) != table.Len() {
					t.Fatalf("listed %v of %d; want %v", got, table.Len(), want)
				}
			}
		}
	})
}
