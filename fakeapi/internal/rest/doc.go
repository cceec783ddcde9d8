// Package rest speaks the Kubernetes HTTP protocol for a registry.
//
// # Selectors, pages and tables
//
// Field selectors take metadata.name and metadata.namespace, and:
//
//   - Pod: spec.nodeName, spec.schedulerName, spec.restartPolicy, spec.serviceAccountName,
//     spec.hostNetwork, status.phase, status.podIP, status.nominatedNodeName.
//   - Node: spec.unschedulable.
//   - Namespace: status.phase.
//   - Service: spec.type, spec.clusterIP.
//   - Event in core: reason, type, source, reportingComponent; and under involvedObject:
//     kind, namespace, name, uid, apiVersion, resourceVersion, fieldPath.
//   - Event in events.k8s.io: reason, type, reportingController; and the same under
//     regarding.
//
// Pages. Every page of a list shows the version of the first. A continue token lasts until the
// watch cache drops a later change of that kind, not for a fixed time. Then it gets 410, with
// a token that goes on at the newest version. As in kube-apiserver, resourceVersion=0 ignores
// limit, so an informer's first list comes whole. Each page passes over all objects of its
// kind, so a large cluster lists faster with "kubectl get --chunk-size=0".
//
// Tables. "kubectl get" shows kube-apiserver's columns, with "-o wide" too. CSI kinds,
// VolumeAttachments, Leases and the kinds of resource.k8s.io show only name and age. "kubectl
// describe node" reports that it found no Lease, since the kubelets keep none.
//
// Unknown and repeated fields in JSON or YAML are treated as fieldValidation says, on create,
// update and patch. The known fields are those of the Kubernetes 1.37 types.
//
// Its values are:
//
//   - Strict, which kubectl sends: 400, or 422 for a patch, naming each field.
//   - Warn, or none: the write succeeds, with a Warning header for each field.
//   - Ignore: the write succeeds.
package rest
