package protofield

import corev1 "k8s.io/api/core/v1"

// These fields are in the same place in every built-in kind.
var (
	Metadata    = In[corev1.Pod]("metadata")
	Name        = In[corev1.Pod]("metadata.name")
	Namespace   = In[corev1.Pod]("metadata.namespace")
	UID         = In[corev1.Pod]("metadata.uid")
	Version     = In[corev1.Pod]("metadata.resourceVersion")
	Labels      = In[corev1.Pod]("metadata.labels")
	Annotations = In[corev1.Pod]("metadata.annotations")
	Owners      = In[corev1.Pod]("metadata.ownerReferences")
	Finalizers  = In[corev1.Pod]("metadata.finalizers")
	Deletion    = In[corev1.Pod]("metadata.deletionTimestamp")
)

// These are a pod's.
var (
	PodSpec       = In[corev1.Pod]("spec")
	PodNode       = In[corev1.Pod]("spec.nodeName")
	PodPhase      = In[corev1.Pod]("status.phase")
	PodNomination = In[corev1.Pod]("status.nominatedNodeName")
	PodConditions = In[corev1.Pod]("status.conditions")
)
