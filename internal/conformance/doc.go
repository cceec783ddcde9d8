// Package conformance holds only tests. They play the script in testdata against
// fakeapi and kube-apiserver and compare the answers. docs/conformance.md
// describes the script's language and lists the deliberate differences.
package conformance
