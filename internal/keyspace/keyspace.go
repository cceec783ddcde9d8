// Package keyspace is the layout of fakeapi's data in etcd, for the store
// that writes it and the audit that reads it.
package keyspace

import (
	"fmt"
	"strings"
)

// Prefix is the part of etcd that one cluster owns. It ends in a slash, so
// that no prefix is the beginning of its neighbour.
type Prefix string

// Default is the prefix of a fakeapi that is given none.
const Default Prefix = "/podstorm/cluster/"

// NewPrefix adds the closing slash if path lacks it.
func NewPrefix(path string) Prefix { return Prefix(strings.TrimSuffix(path, "/") + "/") }

// Head is the key that guards every transaction.
func (p Prefix) Head() string { return string(p) + "head" }

// Objects begins the key of every API object; an ObjectKey follows.
func (p Prefix) Objects() string { return string(p) + "objects/" }

// Slots begins the key of each storm's consumed slots; the storm's name follows.
func (p Prefix) Slots() string { return string(p) + "slots/" }

// Journal begins the key of every journal record.
func (p Prefix) Journal() string { return string(p) + "journal/" }

// JournalRecord is the key of the record that starts at version. Keys sort in version order.
func (p Prefix) JournalRecord(version uint64) string {
	return fmt.Sprintf("%s%016x", p.Journal(), version)
}

// ObjectKey names an object as "resource/namespace/name". The namespace of a
// cluster-wide object is empty. No valid name holds a slash.
type ObjectKey string

// Key joins the parts of an ObjectKey.
func Key(resource, namespace, name string) ObjectKey {
	return ObjectKey(resource + "/" + namespace + "/" + name)
}

// Split returns the parts that Key joined.
func (k ObjectKey) Split() (resource, namespace, name string) {
	resource, rest, _ := strings.Cut(string(k), "/")
	namespace, name, _ = strings.Cut(rest, "/")
	return resource, namespace, name
}

// Resource returns the first part of the key, such as "pods".
func (k ObjectKey) Resource() string {
	resource, _, _ := strings.Cut(string(k), "/")
	return resource
}
