// Package conformance holds only tests. They play the script in testdata against
// fakeapi and kube-apiserver and compare the answers. docs/conformance.md
// lists the deliberate differences.
//
// # What is compared
//
// For a request: the status code, the Content-Type, Retry-After and Warning headers, and every
// field of the body or of each watch event. For kubectl: the exit code, standard output and
// standard error.
//
// Uids, resource versions, continue tokens, the suffixes of generated names, and times and
// ages that fall within the run become placeholders. managedFields, which fakeapi does not
// keep, and the width of kubectl's columns are left out.
//
// These are not compared:
//
//   - What controllers and kubelets do. kube-apiserver runs without them. The script uses
//     inert owners, unbound pods and nodes that do not exist, and writes a budget's status
//     there itself.
//   - The admission plugins ServiceAccount and TaintNodesByCondition. They need controllers,
//     so they are off. fakeapi has neither: a pod gets no service account, and a new node no
//     taint.
//   - When bookmarks come, except at the end of a streaming list. It depends on timers.
//   - Writes to the resource.k8s.io kinds. fakeapi gives them no meaning.
//
// # The script
//
// Each file in internal/conformance/testdata is a topic. It runs after prelude, in a namespace
// of its own.
//
//	201 POST $PODS
//	  {metadata: {name: a}, spec: {$CONTAINERS}}
//	  > save VERSION {.metadata.resourceVersion}
//	0 kubectl label pod a tier=front
//	409 PATCH $PODS/a
//	  metadata: {resourceVersion: "$VERSION"}
//
// The steps are:
//
//   - "CODE METHOD PATH": a request, and the status that both must give. 500/400 is
//     kube-apiserver's, then fakeapi's. Indented lines are its body, in YAML, sent as JSON. A
//     PATCH is a merge patch.
//   - "CODE kubectl ARGUMENTS": a command and its exit code. Arguments are split at spaces.
//     Indented lines are its input.
//   - "more N": reads N more events or lines from the last step with "> lines".
//   - "set NAME VALUE": defines $NAME. $NS is the namespace, and $MEBIBYTE that much text.
//   - "forget history": compacts kube-apiserver's etcd, and restarts fakeapi.
//
// The options are:
//
//   - "> header NAME: VALUE": sets a request header.
//   - "> verbatim": sends the body as written.
//   - "> protobuf": sends and accepts protobuf.
//   - "> lines N": reads N events or lines, and leaves the stream open.
//   - "> save NAME JSONPATH": defines $NAME from each server's own answer.
//   - "> has TEXT": each answer must contain the text.
//   - "> until TEXT": repeats the step until it does.
//   - "> show JSONPATH": compares only that part of the body.
//   - "> only SERVER": plays the step on fakeapi or kube-apiserver alone, and compares
//     nothing.
//   - "> differs NAME REGEXP": marks a deliberate difference in the lines that match, or only
//     in the expression's group. The rest must agree. With no expression, only the codes are
//     checked.
package conformance
