# Every private word has "acme" in it, and all that scheduling does not read has "hunter2".
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: acme-shop, labels: {acme.example/team: acme-retail}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: acme-data}}
- {apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {acme.example/team: acme-retail}}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: acme-urgent}, value: 1000, description: hunter2}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: acme-spare}, value: -5, preemptionPolicy: Never}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: hunter2}, handler: sandbox, overhead: {podFixed: {cpu: 250m}}}
- {apiVersion: v1, kind: Secret, metadata: {name: hunter2}, stringData: {password: hunter2}}

- apiVersion: v1
  kind: Node
  metadata:
    name: acme-a1
    annotations: {note: hunter2}
    labels: &general {kubernetes.io/hostname: acme-a1, kubernetes.io/os: linux, kubernetes.io/arch: amd64, karpenter.sh/nodepool: acme-general,
      topology.kubernetes.io/zone: acme-east, acme.example/rack: acme-r1, acme.example/generation: "3"}
  spec: {providerID: "cloud://hunter2"}
  status:
    allocatable: &medium {cpu: "8", memory: 32Gi, pods: "30", hugepages-2Mi: "0", attachable-volumes-aws-ebs: "39"}
    images: [{names: ["acme/web:latest", "acme/web@sha256:1111"], sizeBytes: 900000000}, {names: ["pause:3"], sizeBytes: 3000}]
- apiVersion: v1
  kind: Node
  metadata: {name: acme-a2, labels: {<<: *general, kubernetes.io/hostname: acme-a2, acme.example/rack: acme-r2, acme.example/generation: "12"}}
  status: {allocatable: *medium, images: [{names: ["acme/web:latest"], sizeBytes: 900000000}, {names: ["acme/db:1.10"], sizeBytes: 2000000000}]}
- apiVersion: v1
  kind: Node
  metadata: {name: acme-b1.internal, labels: {<<: *general, kubernetes.io/hostname: acme-b1, topology.kubernetes.io/zone: acme-west, acme.example/generation: "5"}}
  status: {allocatable: *medium}
- apiVersion: v1
  kind: Node
  metadata: {name: acme-b2, labels: {<<: *general, kubernetes.io/hostname: acme-b2, topology.kubernetes.io/zone: acme-west, acme.example/rack: acme-r3}}
  status: {allocatable: *medium}
- apiVersion: v1
  kind: Node
  metadata: {name: acme-closed, labels: {<<: *general, kubernetes.io/hostname: acme-closed}}
  spec: {unschedulable: true}
  status: {allocatable: *medium}
- apiVersion: v1
  kind: Node
  metadata: {name: acme-fpga, labels: {kubernetes.io/hostname: acme-fpga, kubernetes.io/os: linux, kubernetes.io/arch: arm64, topology.kubernetes.io/zone: acme-north}}
  spec: {taints: [{key: acme.example/dedicated, value: acme-ml, effect: NoSchedule}]}
  status: {allocatable: {cpu: "16", memory: 64Gi, pods: "110", acme.example/fpga: "1"}}
- apiVersion: v1
  kind: Node
  metadata: {name: acme-bare, labels: {node-role.kubernetes.io/acme-edge: ""}}
  spec: {taints: [{key: acme-slow, effect: PreferNoSchedule}]}
  status: {allocatable: {cpu: 1930m, memory: 3900Mi, pods: "8"}}

- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.acme.example}, spec: {storageCapacity: true}}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: acme-a1}, spec: &limits {drivers: [{name: disk.acme.example, nodeID: hunter2, allocatable: {count: 2}}]}}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: acme-a2}, spec: *limits}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: acme-b1.internal}, spec: *limits}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: acme-b2}, spec: *limits}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: acme-fast}
  provisioner: disk.acme.example
  parameters: {key: hunter2}
  volumeBindingMode: WaitForFirstConsumer
  allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [acme-east, acme-west]}]}]
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: acme-local}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
- {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: acme-east, namespace: acme-data}, storageClassName: acme-fast, capacity: 100Gi,
  nodeTopology: {matchLabels: {topology.kubernetes.io/zone: acme-east}}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: acme-pv0}
  spec: &disk
    capacity: {storage: 10Gi}
    accessModes: [ReadWriteOnce]
    storageClassName: acme-fast
    csi: {driver: disk.acme.example, volumeHandle: acme-h0, volumeAttributes: {key: hunter2}, nodePublishSecretRef: {name: hunter2, namespace: hunter2}}
    claimRef: {namespace: acme-data, name: acme-db-0}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [acme-east]}]}]}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: acme-pv1}, spec: {<<: *disk, csi: {driver: disk.acme.example, volumeHandle: acme-h1}, claimRef: {namespace: acme-data, name: acme-db-1}}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: acme-pv2}, spec: {<<: *disk, csi: {driver: disk.acme.example, volumeHandle: acme-h2}, claimRef: {namespace: acme-data, name: acme-etl-scratch}}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: acme-files, labels: {topology.kubernetes.io/zone: acme-west__acme-north}}
  spec: {capacity: {storage: 1Ti}, accessModes: [ReadWriteMany], nfs: {server: hunter2, path: /hunter2}, claimRef: {namespace: acme-shop, name: acme-files}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: acme-free, labels: {acme-media: acme-nvme}}
  spec: {capacity: {storage: 50Gi}, accessModes: [ReadWriteOnce], storageClassName: acme-local, local: {path: /hunter2},
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [acme-b1]}]}]}}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: acme-db-0, namespace: acme-data, annotations: &bound {pv.kubernetes.io/bind-completed: "yes", note: hunter2}}
  spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}, storageClassName: acme-fast, volumeName: acme-pv0}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: acme-db-1, namespace: acme-data, annotations: *bound}, spec: {<<: *claim, volumeName: acme-pv1}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: acme-etl-scratch, namespace: acme-data, annotations: *bound}, spec: {<<: *claim, volumeName: acme-pv2}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: acme-new, namespace: acme-data}, spec: {<<: *claim, volumeName: ""}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: acme-near, namespace: acme-data}, spec: {<<: *claim, volumeName: "", storageClassName: acme-local, selector: {matchLabels: {acme-media: acme-nvme}}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: acme-files, namespace: acme-shop, annotations: *bound}, spec: {<<: *claim, accessModes: [ReadWriteMany], storageClassName: "", volumeName: acme-files}}
- {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: acme-attached}, spec: {attacher: disk.acme.example, nodeName: acme-a2, source: {persistentVolumeName: acme-pv0}}}

- {apiVersion: v1, kind: Service, metadata: {name: acme-cache, namespace: acme-shop}, spec: {selector: {app: acme-cache}, ports: [{name: hunter2, port: 80}]}}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: acme-db, namespace: acme-data}, spec: {minAvailable: 2, selector: {matchLabels: {app: acme-db}}}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: acme-web-acme1, namespace: acme-shop}
  spec:
    replicas: 4
    selector: {matchLabels: &web {app: acme-web, pod-template-hash: acme1}}
    template: {metadata: {labels: *web}, spec: &hidden {containers: [{name: hunter2, image: hunter2, args: [hunter2]}]}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: hunter2, namespace: acme-shop}, spec: {replicas: 0, selector: {matchLabels: {app: hunter2}}, template: {metadata: {labels: {app: hunter2}}, spec: *hidden}}}
- {apiVersion: v1, kind: ReplicationController, metadata: {name: acme-old, namespace: acme-shop}, spec: {selector: {app: acme-old}, template: {metadata: {labels: {app: acme-old}}, spec: *hidden}}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: acme-db, namespace: acme-data}
  spec: {selector: {matchExpressions: [{key: app, operator: In, values: [acme-db]}]}, template: {metadata: {labels: {app: acme-db}}, spec: *hidden}}

- apiVersion: v1
  kind: Pod
  metadata: &webMeta
    name: acme-web-1
    namespace: acme-shop
    labels: *web
    annotations: {token: hunter2}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: acme-web-acme1, uid: hunter2, controller: true}]
  spec: &webSpec
    nodeName: acme-a1
    serviceAccountName: hunter2
    imagePullSecrets: [{name: hunter2}]
    volumes: [{name: hunter2, secret: {secretName: hunter2}}, {name: settings, configMap: {name: hunter2}}]
    initContainers: [{name: proxy, image: acme/proxy, restartPolicy: Always, resources: {requests: {cpu: 100m}}}]
    containers: [{name: hunter2, image: acme/web, command: [hunter2], env: [{name: PASSWORD, value: hunter2}], ports: [{containerPort: 80}], resources: {limits: {cpu: 400m, memory: 1Gi}}}]
    topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: acme.example/rack, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: acme-web}}, matchLabelKeys: [pod-template-hash]}
- {apiVersion: v1, kind: Pod, metadata: {<<: *webMeta, name: acme-web-2}, spec: *webSpec}
- {apiVersion: v1, kind: Pod, metadata: {<<: *webMeta, name: acme-web-3}, spec: {<<: *webSpec, nodeName: acme-b2}}
- {apiVersion: v1, kind: Pod, metadata: {<<: *webMeta, name: acme-web-4}, spec: {<<: *webSpec, nodeName: acme-closed}}
- {apiVersion: v1, kind: Pod, metadata: {<<: *webMeta, name: acme-web-5}, spec: {<<: *webSpec, nodeName: ""}}
- {apiVersion: v1, kind: Pod, metadata: {<<: *webMeta, name: acme-web-6}, spec: {<<: *webSpec, nodeName: acme-gone}}
- apiVersion: v1
  kind: Pod
  metadata: {name: acme-cache-1, namespace: acme-shop, labels: {app: acme-cache}}
  spec: &cache
    nodeName: acme-b1.internal
    runtimeClassName: hunter2
    overhead: {cpu: 250m}
    volumes: [{name: files, persistentVolumeClaim: {claimName: acme-files}}]
    containers: [{name: cache, image: acme/cache, resources: {requests: {memory: 2Gi}}}]
    affinity:
      nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: acme.example/generation, operator: Gt, values: ["2"]}]}]}}
      podAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 40, podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {acme-tier: acme-front}}, namespaceSelector: {matchLabels: {acme.example/team: acme-retail}}}}
- {apiVersion: v1, kind: Pod, metadata: {name: acme-cache-2, namespace: acme-shop, labels: {app: acme-cache}}, spec: *cache}
- apiVersion: v1
  kind: Pod
  metadata: {name: acme-old-1, namespace: acme-shop, labels: {app: acme-old}, ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: acme-old, uid: hunter2, controller: true}]}
  spec: {nodeName: acme-a2, schedulerName: hunter2, containers: [{name: old, image: acme/old, ports: [{containerPort: 80, hostPort: 8080, hostIP: 192.0.2.7}]}]}
- apiVersion: v1
  kind: Pod
  metadata: &db
    name: acme-db-0
    namespace: acme-data
    labels: {app: acme-db, statefulset.kubernetes.io/pod-name: hunter2-0}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: acme-db, uid: hunter2, controller: true}]
  spec: &dbSpec
    nodeName: acme-a1
    priorityClassName: acme-urgent
    volumes: [{name: data, persistentVolumeClaim: {claimName: acme-db-0}}]
    containers: [{name: db, image: "acme/db:1.10", resources: {requests: {cpu: "2", memory: 8Gi}}}]
    affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {acme-noisy: "true"}}, namespaces: [acme-shop]}]}}
- {apiVersion: v1, kind: Pod, metadata: {<<: *db, name: acme-db-1, labels: {app: acme-db}}, spec: {<<: *dbSpec, nodeName: acme-a2, volumes: [{name: data, persistentVolumeClaim: {claimName: acme-db-1}}]}}
- apiVersion: v1
  kind: Pod
  metadata: {name: acme-etl, namespace: acme-data, ownerReferences: [{apiVersion: acme.example/v1, kind: AcmeFlow, name: acme-etl, uid: hunter2, controller: true}]}
  spec:
    nodeName: acme-a1
    containers: [{name: etl, image: acme/etl}]
    volumes:
    - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {<<: *claim, volumeName: ""}}}}
    - {name: raw, iscsi: {targetPortal: hunter2, iqn: "iqn.2001-04.example.acme:raw", lun: 0}}
- apiVersion: v1
  kind: Pod
  metadata: {name: acme-train, namespace: acme-data, labels: {job-name: hunter2}, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: acme-train, uid: hunter2, controller: true}]}
  spec:
    nodeName: acme-fpga
    priorityClassName: acme-spare
    tolerations: [{key: acme.example/dedicated, value: acme-ml}]
    containers: [{name: train, image: acme/train, resources: {limits: {cpu: "1", acme.example/fpga: "1"}}}]
- apiVersion: v1
  kind: Pod
  metadata: &agent {name: acme-agent-1, namespace: kube-system, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: acme-agent, uid: hunter2, controller: true}]}
  spec: &agentSpec
    nodeName: acme-fpga
    hostNetwork: true
    priorityClassName: system-node-critical
    tolerations: [{operator: Exists}]
    containers: [{name: agent, image: acme/agent, ports: [{containerPort: 9100}], resources: {requests: {cpu: 50m}}}]
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [acme-fpga]}]}]}}}
- apiVersion: v1
  kind: Pod
  metadata: {<<: *agent, name: acme-agent-2}
  spec:
    <<: *agentSpec
    nodeName: acme-b2
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [acme-b2]}]}]}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: acme-static-acme-bare, namespace: kube-system, annotations: {kubernetes.io/config.mirror: hunter2}, ownerReferences: [{apiVersion: v1, kind: Node, name: acme-bare, uid: hunter2, controller: true}]}
  spec: {nodeName: acme-bare, containers: [{name: static, image: acme/static, resources: {requests: {cpu: 500m}}}]}

# On a server, this comes too late for the pods above.
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: acme-usual}, value: 10, globalDefault: true}
