# Three pools: a tainted system pool, a user pool with a volume in zone b, and one node with local disks.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: system-0
    labels: {kubernetes.azure.com/agentpool: system, kubernetes.io/hostname: system-0, topology.kubernetes.io/zone: a}
  spec: {taints: [{key: CriticalAddonsOnly, value: "true", effect: NoSchedule}]}
  status: {allocatable: {cpu: "2", memory: 16Gi, pods: "30"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: user-0
    labels: {kubernetes.azure.com/agentpool: user, kubernetes.io/hostname: user-0, topology.kubernetes.io/zone: a}
  spec: {}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "30"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: user-1
    labels: {kubernetes.azure.com/agentpool: user, kubernetes.io/hostname: user-1, topology.kubernetes.io/zone: b}
  spec: {}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "30"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: user-2
    labels: {kubernetes.azure.com/agentpool: user, kubernetes.io/hostname: user-2, topology.kubernetes.io/zone: b}
  spec: {unschedulable: true}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "30"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: disk-0
    labels: {kubernetes.azure.com/agentpool: disk, kubernetes.io/hostname: disk-0, topology.kubernetes.io/zone: a}
  spec: {}
  status: {allocatable: {cpu: "2", memory: 16Gi, pods: "30"}}
- apiVersion: v1
  kind: Pod
  metadata: {name: proxy, namespace: kube-system, labels: {app: proxy}}
  spec:
    nodeName: user-0
    priorityClassName: system-node-critical
    containers: [{name: c, image: proxy, ports: [{containerPort: 80, hostPort: 80}], resources: {requests: {cpu: 1500m, memory: 1Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata: {name: batch, namespace: default, labels: {app: batch}}
  spec:
    nodeName: user-1
    containers: [{name: c, image: batch, resources: {requests: {cpu: "2", memory: 2Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata: {name: done, namespace: default}
  spec:
    nodeName: user-1
    containers: [{name: c, image: batch, resources: {requests: {cpu: "2"}}}]
  status: {phase: Succeeded}
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: urgent}
  value: 1000
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
  provisioner: kubernetes.io/no-provisioner
  volumeBindingMode: WaitForFirstConsumer
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: local-0}
  spec:
    storageClassName: local
    accessModes: [ReadWriteOnce]
    capacity: {storage: 100Gi}
    local: {path: /mnt/local-0}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [disk-0]}]}]}}
  status: {phase: Available}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: local-1}
  spec:
    storageClassName: local
    accessModes: [ReadWriteOnce]
    capacity: {storage: 100Gi}
    local: {path: /mnt/local-1}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [disk-0]}]}]}}
  status: {phase: Available}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: archive}
  spec:
    storageClassName: zonal
    accessModes: [ReadWriteOnce]
    capacity: {storage: 100Gi}
    local: {path: /mnt/archive}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}
  status: {phase: Available}
kind: List
