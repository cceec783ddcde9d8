// Package fakeapi is a Kubernetes API server on etcd, as small as scheduling
// needs and fast enough not to be what a benchmark measures. It runs inside the
// calling process, with etcd embedded, and needs no binary or container.
//
// # In a test
//
// Each server has a port and a folder of its own, so tests can run in parallel:
//
//	func TestController(t *testing.T) {
//		server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
//		if err != nil {
//			t.Fatal(err)
//		}
//		t.Cleanup(func() { _ = server.Close() })
//		client := kubernetes.NewForConfigOrDie(server.RESTConfig())
//		// Use client as on a real cluster: informers work too.
//	}
//
// The repository's examples/gotest is a whole test to copy. For kubectl and
// other programs, there is [Server.WriteKubeconfig].
//
// # What happens by itself
//
// Controllers make the pods of Deployments, ReplicaSets, DaemonSets and Jobs,
// and [Server.Settle] waits for them, so a test need not poll. Nodes are plain
// objects, which the caller creates. No pod is scheduled unless a scheduler
// runs, such as [github.com/podstorm/podstorm/worker.Run], and none starts
// without [Options.Kubelets].
//
// Only the built-in kinds that bear on scheduling are served. docs/fakeapi.md
// lists them, and docs/conformance.md the differences from kube-apiserver.
package fakeapi
