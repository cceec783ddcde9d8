// Package collector deletes the dependents of deleted owners, and ends the
// finalizers that stand for a deletion's propagation policy.
//
// The policies are:
//
//   - Background: the owner goes at once. A dependent follows when its last owner is gone.
//   - Foreground: the owner stays until the dependents with blockOwnerDeletion are gone.
//   - Orphan: the dependents lose their reference, and then the owner goes.
//
// Unlike in Kubernetes, an object whose owner never existed is not collected, because a
// storm's pods may name such owners. To tell the two apart after a restart, a dependent that a
// controller creates has a UID that ends in the same 12 digits as its owner's. A dependent
// that a client created or a Deployment adopted stays if fakeapi dies between its owner's
// deletion and its own. Events are never collected.
package collector
