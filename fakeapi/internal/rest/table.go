package rest

import (
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/fakeapi/internal/columns"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

var (
	tableType    = metav1.TypeMeta{Kind: "Table", APIVersion: metav1.SchemeGroupVersion.String()}
	metadataKind = metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata")
)

// tableFormat shows objects as the rows that kubectl get prints. It serves one request.
type tableFormat struct {
	jsonFormat
	include metav1.IncludeObjectPolicy
	// described is set once the columns are sent: a watch names them only in its first event.
	described bool
}

func newTableFormat(includeObject string) (format, error) {
	switch include := metav1.IncludeObjectPolicy(includeObject); include {
	case "", metav1.IncludeMetadata, metav1.IncludeObject, metav1.IncludeNone:
		return &tableFormat{include: include}, nil
	}
	return nil, apierrors.NewBadRequest(fmt.Sprintf("includeObject is %q, and must be Metadata, Object, None or empty", includeObject))
}

func (f *tableFormat) object(out []byte, resource *registry.Resource, stored []byte) ([]byte, error) {
	return f.single(out, resource, stored, true)
}

func (f *tableFormat) event(out []byte, resource *registry.Resource, event registry.Event) ([]byte, error) {
	out, err := f.single(fmt.Appendf(out, `{"type":%q,"object":`, event.Type), resource, event.Object, event.Type != watch.Bookmark)
	return append(out, "}\n"...), err
}

// single appends a table at the version of one object.
func (f *tableFormat) single(out []byte, resource *registry.Resource, stored []byte, withRow bool) ([]byte, error) {
	object, err := resource.Decode(stored)
	if err != nil {
		return nil, err
	}
	table := metav1.Table{TypeMeta: tableType, ListMeta: metav1.ListMeta{ResourceVersion: object.GetResourceVersion()}}
	if withRow {
		definitions, row := f.row(resource, object)
		table.Rows = []metav1.TableRow{row}
		if !f.described {
			table.ColumnDefinitions, f.described = definitions, true
		}
	}
	return appendJSON(out, table)
}

func (*tableFormat) listStart(out []byte, resource *registry.Resource, _ []store.Item, listMeta metav1.ListMeta) ([]byte, error) {
	out, err := appendListMeta(out, tableType, listMeta)
	if err != nil {
		return nil, err
	}
	definitions, _ := columns.Of(resource.New(), time.Time{})
	out, err = appendJSON(append(out, `,"columnDefinitions":`...), definitions)
	return append(out, `,"rows":[`...), err
}

func (f *tableFormat) listItem(out []byte, resource *registry.Resource, stored []byte, first bool) ([]byte, error) {
	object, err := resource.Decode(stored)
	if err != nil {
		return nil, err
	}
	if !first {
		out = append(out, ',')
	}
	_, row := f.row(resource, object)
	return appendJSON(out, row)
}

func (f *tableFormat) row(resource *registry.Resource, object registry.Object) ([]metav1.TableColumnDefinition, metav1.TableRow) {
	definitions, row := columns.Of(object, time.Now())
	switch f.include {
	case metav1.IncludeNone:
	case metav1.IncludeObject:
		object.GetObjectKind().SetGroupVersionKind(resource.GroupVersion.WithKind(resource.Kind))
		row.Object.Object = object
	default:
		partial := meta.AsPartialObjectMetadata(object)
		partial.SetGroupVersionKind(metadataKind)
		row.Object.Object = partial
	}
	return definitions, row
}
