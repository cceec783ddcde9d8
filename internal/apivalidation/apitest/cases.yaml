# Each case patches a minimal valid object. The resource is pods unless it says otherwise.

# Metadata
- name: minimal pod
  create: {}
- name: bad name
  create: {metadata: {name: Web_1}}
- name: bad labels
  create: {metadata: {labels: {a b: x, ok: -x}}}
- name: good labels and annotations
  create: {metadata: {labels: {example.com/a_b: X.1, empty: ''}, annotations: {Example.com/A: any text}}}
- name: bad annotation
  create: {metadata: {annotations: {a/b/c: x}}}

# Containers
- name: no containers
  create: {spec: {containers: []}}
- name: container without name or image
  create: {spec: {containers: [{}]}}
- name: container names
  create: {spec: {containers: [{name: c, image: i}, {name: c, image: i}, {name: C, image: ' i'}], initContainers: [{name: c, image: i}]}}
- name: pull policies
  create: {spec: {containers: [{name: a, image: i}, {name: b, image: 'i:latest'}, {name: c, image: 'host:5000/i'}, {name: d, image: 'i@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'}]}}
- name: bad pull policy
  create: {spec: {containers: [{name: c, image: i, imagePullPolicy: Sometimes}]}}
- name: probes, hooks and variables
  create: {spec: {containers: [{name: c, image: i, livenessProbe: {httpGet: {port: 80}}, readinessProbe: {grpc: {port: 81}}, startupProbe: {exec: {command: [x]}}, lifecycle: {preStop: {httpGet: {port: 80}}}, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}
- name: restart policy on a container
  create: {spec: {containers: [{name: c, image: i, restartPolicy: Always, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
- name: sidecar
  create: {spec: {initContainers: [{name: s, image: i, restartPolicy: Always}]}}
- name: init container that never restarts
  create: {spec: {initContainers: [{name: s, image: i, restartPolicy: Never}]}}
- name: ephemeral container
  create: {spec: {ephemeralContainers: [{name: e, image: i}]}}
- name: bad ports
  create: {spec: {containers: [{name: c, image: i, ports: [{}, {containerPort: 70000, protocol: ICMP}, {containerPort: 1, hostPort: -1}]}]}}
- name: host port twice
  create: {spec: {containers: [{name: c, image: i, ports: [{containerPort: 1, hostPort: 80}, {containerPort: 2, hostPort: 80}, {containerPort: 3, hostPort: 80, protocol: UDP}]}]}}
- name: host network
  create: {spec: {containers: [{name: c, image: i, ports: [{containerPort: 80}]}], hostNetwork: true, initContainers: [{name: s, image: i, ports: [{containerPort: 80}]}]}}
- name: host network with another port
  create: {spec: {containers: [{name: c, image: i, ports: [{containerPort: 80, hostPort: 81}]}], hostNetwork: true}}

# Resources
- name: limits stand in for requests
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}}}]}}
- name: burstable
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 100m}, limits: {cpu: 1, memory: 1Gi}}}]}}
- name: zero requests
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 0, memory: 0}}}]}}
- name: rounded up
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 100u}}}]}}
- name: request over limit
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}}
- name: negative request
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {memory: -1}}}]}}
- name: unknown resource
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {gpu: 1}}}]}}
- name: extended without limit
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {nvidia.com/gpu: 1}}}]}}
- name: extended below limit
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}}}]}}
- name: extended fraction
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 500m}}}]}}
- name: extended quota name
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {requests.example.com/x: 1}}}]}}
- name: huge pages
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {hugepages-2Mi: 4Mi, memory: 1Gi}}}]}}
- name: huge pages alone
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {hugepages-2Mi: 4Mi}}}]}}
- name: part of a huge page
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}}]}}
- name: pod-level limits
  create: {spec: {resources: {limits: {cpu: 2, memory: 1Gi}}}}
- name: pod-level limits over container requests
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}], resources: {limits: {cpu: 2, memory: 1Gi}}}}
- name: pod-level requests only
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {memory: 1Gi}}}], resources: {requests: {cpu: 2}}}}
- name: pod-level huge pages
  create: {spec: {containers: [{name: c, image: i, resources: {limits: {hugepages-2Mi: 4Mi, cpu: 1}}}], resources: {limits: {cpu: 2}}}}
- name: pod-level request too small
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 2}}}], resources: {requests: {cpu: 1}}}}
- name: container limit over the pod's
  create: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1}, limits: {cpu: 3}}}], resources: {limits: {cpu: 2}}}}
- name: pod-level extended resource
  create: {spec: {resources: {limits: {nvidia.com/gpu: 1}}}}

# Other fields of the spec
- name: bad policies
  create: {spec: {restartPolicy: Often, dnsPolicy: Some, activeDeadlineSeconds: 0}}
- name: bad references
  create: {spec: {serviceAccountName: A_, nodeName: N_}}
- name: old service account field and negative grace
  create: {spec: {serviceAccount: robot, terminationGracePeriodSeconds: -5}}
- name: bad node selector
  create: {spec: {nodeSelector: {a b: c d}}}
- name: volumes
  create: {spec: {serviceAccountName: robot, volumes: [{name: a}, {name: b, hostPath: {path: /x}}, {name: c, secret: {secretName: s}}, {name: d, configMap: {name: m}}, {name: e, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}, {name: f, projected: {sources: [{serviceAccountToken: {path: t}}]}}, {name: g, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}
- name: in-tree disks
  create: {spec: {volumes: [{name: a, iscsi: {targetPortal: t, iqn: 'iqn.2001-04.com.example:s', lun: 0}}, {name: b, rbd: {monitors: [m], image: i}}, {name: c, azureDisk: {diskName: d, diskURI: 'https://d.example/d.vhd'}}, {name: d, scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: s}}}]}}
- name: bad volumes
  create: {spec: {volumes: [{name: a}, {name: a}, {name: b, persistentVolumeClaim: {}}, {name: c, ephemeral: {}}, {}]}}
- name: gated
  create: {spec: {schedulingGates: [{name: example.com/a}]}}
- name: bad gates
  create: {spec: {schedulingGates: [{name: a}, {name: a}, {name: a b}], nodeName: node}}

# Tolerations
- name: tolerates everything
  create: {spec: {tolerations: [{operator: Exists}]}}
- name: tolerates one outage
  create: {spec: {tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}, {operator: Exists, effect: NoSchedule}]}}
- name: bad tolerations
  create: {spec: {tolerations: [{value: x}, {key: a, operator: Exists, value: x}, {key: a, operator: In}, {key: a, effect: Never}, {key: a, tolerationSeconds: 1}, {key: a b, value: c d}]}}

# Affinity and spread
- name: no node terms
  create: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}}}
- name: empty node term
  create: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}}}
- name: good node terms
  create: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: [x]}], matchFields: [{key: metadata.name, operator: In, values: [node]}]}]}}}}}
- name: bad node expressions
  create: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}, {key: a, operator: Exists, values: [x]}, {key: a, operator: Lt}, {key: a b, operator: Is}, {key: a, operator: In, values: [x z]}]}]}}}}}
- name: bad node fields
  create: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: spec.x, operator: In, values: [a]}, {key: metadata.name, operator: Exists}, {key: metadata.name, operator: In, values: [a, B]}]}]}}}}}
- name: node preference with any value
  create: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: a, operator: In, values: [x z]}]}}]}}}}
- name: node preference without weight
  create: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{preference: {}}]}}}}
- name: bad pod terms
  create: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{namespaces: [A], labelSelector: {matchExpressions: [{key: a, operator: In}]}}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, podAffinityTerm: {topologyKey: z, matchLabelKeys: [a]}}]}}}}
- name: label keys are merged
  create: {metadata: {labels: {a: x, b: z}}, spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}, matchLabelKeys: [a, absent], mismatchLabelKeys: [b]}]}, podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}, matchLabelKeys: [b]}}]}}}}
- name: label key also in the selector
  create: {metadata: {labels: {a: x, b: z}}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {matchLabels: {a: x}}, matchLabelKeys: [a]}]}}}}
- name: label key matched and mismatched
  create: {metadata: {labels: {a: x, b: z}}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}, matchLabelKeys: [c], mismatchLabelKeys: [c]}]}}}}
- name: spread with label keys
  create: {metadata: {labels: {a: x, b: z}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a], minDomains: 2}]}}
- name: spread key also in the selector
  create: {metadata: {labels: {a: x, b: z}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {a: x}}, matchLabelKeys: [a]}]}}
- name: empty spread
  create: {spec: {topologySpreadConstraints: [{}]}}
- name: spread twice
  create: {spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}, {maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}}
- name: bad spread options
  create: {spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: ScheduleAnyway, minDomains: 0, nodeTaintsPolicy: Maybe, matchLabelKeys: [a]}]}}

# Updates
- name: update labels
  create: {}
  update: {metadata: {labels: {a: b}}}
- name: update to a bad label
  create: {}
  update: {metadata: {labels: {a: b c}}}
- name: update image
  create: {spec: {}}
  update: {spec: {containers: [{name: c, image: 'pause:4'}]}}
- name: update requests
  create: {spec: {}}
  update: {spec: {containers: [{name: c, image: 'pause:3', resources: {requests: {cpu: 1}}}]}}
- name: add a container
  create: {spec: {}}
  update: {spec: {containers: [{name: c, image: 'pause:3'}, {name: d, image: i}]}}
- name: add an init container
  create: {spec: {}}
  update: {spec: {initContainers: [{name: d, image: i}]}}
- name: set the node
  create: {spec: {}}
  update: {spec: {nodeName: node}}
- name: add a node selector
  create: {spec: {}}
  update: {spec: {nodeSelector: {a: b}}}
- name: shorten the deadline
  create: {spec: {activeDeadlineSeconds: 10}}
  update: {spec: {activeDeadlineSeconds: 5}}
- name: extend the deadline
  create: {spec: {activeDeadlineSeconds: 10}}
  update: {spec: {activeDeadlineSeconds: 20}}
- name: remove the deadline
  create: {spec: {activeDeadlineSeconds: 10}}
  update: {spec: {activeDeadlineSeconds: null}}
- name: add a toleration
  create: {spec: {tolerations: [{operator: Exists}]}}
  update: {spec: {tolerations: [{operator: Exists}, {key: a}]}}
- name: remove a toleration
  create: {spec: {tolerations: [{operator: Exists}, {key: a}]}}
  update: {spec: {tolerations: [{operator: Exists}]}}
- name: lift a gate
  create: {spec: {schedulingGates: [{name: a}]}}
  update: {spec: {schedulingGates: null}}
- name: add a gate
  create: {spec: {schedulingGates: [{name: a}]}}
  update: {spec: {schedulingGates: [{name: a}, {name: b}]}}
- name: narrow a gated selector
  create: {spec: {schedulingGates: [{name: a}], nodeSelector: {a: b}}}
  update: {spec: {nodeSelector: {c: d}}}
- name: change a gated selector
  create: {spec: {schedulingGates: [{name: a}], nodeSelector: {a: b}}}
  update: {spec: {nodeSelector: {a: d}}}
- name: give a gated pod affinity
  create: {spec: {schedulingGates: [{name: a}]}}
  update: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}
- name: narrow a gated term
  create: {spec: {schedulingGates: [{name: a}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}
  update: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Exists}]}]}}}}}
- name: change a gated term
  create: {spec: {schedulingGates: [{name: a}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}
  update: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}}}}
- name: add a gated term
  create: {spec: {schedulingGates: [{name: a}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}
  update: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}, {matchExpressions: [{key: b, operator: Exists}]}]}}}}}

# Nodes and namespaces
- name: minimal node
  resource: nodes
  create: {}
- name: capacity stands in for allocatable
  resource: nodes
  create: {status: {capacity: {cpu: 1500u, pods: 110}}}
- name: bad amounts
  resource: nodes
  create: {status: {capacity: {cpu: -1, pods: 1500m}, allocatable: {nvidia.com/gpu: 500m}}}
- name: bad node metadata
  resource: nodes
  create: {metadata: {name: N_, labels: {a: b c}}}
- name: bad taints
  resource: nodes
  create: {spec: {taints: [{key: a b, effect: NoSchedule}, {key: a, value: b c, effect: Never}, {key: b}]}}
- name: taint twice
  resource: nodes
  create: {spec: {taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}, {key: a, effect: NoExecute}]}}
- name: minimal namespace
  resource: namespaces
  create: {}
- name: namespace with a dot
  resource: namespaces
  create: {metadata: {name: a.b}}
- name: bad finalizer
  resource: namespaces
  create: {spec: {finalizers: [example.com/a b]}}

# Priority classes
- name: minimal priority class
  resource: priorityclasses
  create: {}
- name: priority too high
  resource: priorityclasses
  create: {value: 1000000001, preemptionPolicy: Always}
- name: unknown system class
  resource: priorityclasses
  create: {metadata: {name: system-mine}}
- name: system class with another value
  resource: priorityclasses
  create: {metadata: {name: system-node-critical}}
- name: system class as the default
  resource: priorityclasses
  create: {metadata: {name: system-node-critical}, value: 2000001000, globalDefault: true}
- name: changed priority class
  resource: priorityclasses
  create: {}
  update: {value: 2, preemptionPolicy: Never, description: new}
- name: pod of a system class
  create: {spec: {priorityClassName: system-cluster-critical}}

# Storage
- name: minimal storage class
  resource: storageclasses
  create: {}
- name: storage class without provisioner
  resource: storageclasses
  create: {provisioner: '', reclaimPolicy: Recycle, volumeBindingMode: Later}
- name: bad allowed topologies
  resource: storageclasses
  create: {provisioner: A b, allowedTopologies: [{matchLabelExpressions: [{key: a, values: [x]}, {key: a, values: [z]}, {key: b c, values: []}]}]}
- name: changed storage class
  resource: storageclasses
  create: {}
  update: {provisioner: other, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer}
- name: minimal driver
  resource: csidrivers
  create: {}
- name: drivers of a node
  resource: csinodes
  create: {spec: {drivers: [{name: a, nodeID: i, allocatable: {count: 3}, topologyKeys: [zone]}]}}
- name: bad drivers of a node
  resource: csinodes
  create: {spec: {drivers: [{name: a, allocatable: {count: -1}, topologyKeys: [zone, zone]}, {name: a, nodeID: i, topologyKeys: [a b]}]}}
- name: minimal capacity
  resource: csistoragecapacities
  create: {capacity: 1Gi}
- name: bad capacity
  resource: csistoragecapacities
  create: {storageClassName: A, capacity: -1, nodeTopology: {matchExpressions: [{key: a, operator: In}]}}
- name: changed capacity
  resource: csistoragecapacities
  create: {}
  update: {storageClassName: b, capacity: 1Gi}
- name: minimal attachment
  resource: volumeattachments
  create: {}
- name: empty attachment
  resource: volumeattachments
  create: {spec: {attacher: '', nodeName: N_, source: {persistentVolumeName: null}}}
- name: minimal volume
  resource: persistentvolumes
  create: {}
- name: empty volume
  resource: persistentvolumes
  create: {spec: {accessModes: null, capacity: null, csi: null}}
- name: bad volume
  resource: persistentvolumes
  create: {spec: {accessModes: [ReadWriteOncePod, ReadWriteOnce, All], capacity: {storage: 0}, volumeMode: Tape, storageClassName: A, persistentVolumeReclaimPolicy: Keep, csi: {volumeHandle: ''}}}
- name: local volume without affinity
  resource: persistentvolumes
  create: {spec: {csi: null, local: {path: /a}}}
- name: empty volume affinity
  resource: persistentvolumes
  create: {spec: {nodeAffinity: {}}}
- name: bad volume affinity
  resource: persistentvolumes
  create: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}}
- name: volume gets a claim and affinity
  resource: persistentvolumes
  create: {}
  update: {spec: {claimRef: {name: c}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}
- name: changed volume
  resource: persistentvolumes
  create: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}
  update: {spec: {nodeAffinity: null, volumeMode: Block, csi: {volumeHandle: other}}}
- name: minimal claim
  resource: persistentvolumeclaims
  create: {}
- name: empty claim
  resource: persistentvolumeclaims
  create: {spec: {accessModes: null, resources: null}}
- name: bad claim
  resource: persistentvolumeclaims
  create: {spec: {accessModes: [ReadWriteOncePod, ReadOnlyMany], resources: {requests: {storage: 0}}, storageClassName: A, selector: {matchLabels: {a: b c}}}}
- name: claim gets a volume and a class
  resource: persistentvolumeclaims
  create: {}
  update: {spec: {volumeName: v, storageClassName: a}}
- name: claim changes its volume
  resource: persistentvolumeclaims
  create: {spec: {volumeName: v}}
  update: {spec: {volumeName: w}}
- name: unbound claim grows
  resource: persistentvolumeclaims
  create: {}
  update: {spec: {resources: {requests: {storage: 2Gi}}}}

# Services, owners and budgets
- name: minimal service
  resource: services
  create: {}
- name: bad service
  resource: services
  create: {metadata: {name: 1a}, spec: {ports: null, selector: {a: b c}}}
- name: minimal replication controller
  resource: replicationcontrollers
  create: {}
- name: replication controller without template
  resource: replicationcontrollers
  create: {spec: {template: null}}
- name: replication controller of other pods
  resource: replicationcontrollers
  create: {spec: {selector: {app: b}}}
- name: minimal replica set
  resource: replicasets
  create: {}
- name: replica set without selector
  resource: replicasets
  create: {spec: {selector: null, replicas: -1}}
- name: replica set of all pods
  resource: replicasets
  create: {spec: {selector: {matchLabels: null}}}
- name: replica set changes its selector
  resource: replicasets
  create: {}
  update: {spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}}
- name: minimal stateful set
  resource: statefulsets
  create: {}
- name: stateful set of other pods
  resource: statefulsets
  create: {metadata: {name: a.b}, spec: {selector: {matchLabels: {app: b}}}}
- name: stateful set changes its selector
  resource: statefulsets
  create: {}
  update: {spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}}
- name: minimal budget
  resource: poddisruptionbudgets
  create: {spec: {minAvailable: 50%}}
- name: budget with both bounds
  resource: poddisruptionbudgets
  create: {spec: {minAvailable: -1, maxUnavailable: 101%}}
- name: bad budget
  resource: poddisruptionbudgets
  create: {spec: {minAvailable: half, selector: {matchExpressions: [{key: a, operator: Near}]}}}

# Workloads and their templates
- name: replication controller of bad pods
  resource: replicationcontrollers
  create: {spec: {template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 5, containers: [{name: C}], tolerations: [{operator: Equal}]}}}}
- name: replica set of bad pods
  resource: replicasets
  create: {spec: {template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 5, containers: [{name: C}], tolerations: [{operator: Equal}]}}}}
- name: stateful set of bad pods
  resource: statefulsets
  create: {spec: {template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 5, containers: [{name: C}], tolerations: [{operator: Equal}]}}}}
- name: deployment of bad pods
  resource: deployments
  create: {spec: {template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 5, containers: [{name: C}], tolerations: [{operator: Equal}]}}}}
- name: daemon set of bad pods
  resource: daemonsets
  create: {spec: {template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 5, containers: [{name: C}], tolerations: [{operator: Equal}]}}}}
- name: minimal deployment
  resource: deployments
  create: {}
- name: deployment that recreates
  resource: deployments
  create: {spec: {strategy: {type: Recreate}}}
- name: deployment that surges
  resource: deployments
  create: {spec: {strategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 0}}}}
- name: deployment of other pods
  resource: deployments
  create: {spec: {replicas: -1, selector: {matchLabels: {app: b}}}}
- name: deployment without selector
  resource: deployments
  create: {spec: {selector: null}}
- name: deployment with a bad selector
  resource: deployments
  create: {spec: {selector: {matchExpressions: [{key: a, operator: Near}]}}}
- name: deployment of pods that ask too much
  resource: deployments
  create: {spec: {template: {spec: {containers: [{name: c, image: x, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}], topologySpreadConstraints: [{maxSkew: 0, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}}}}
- name: deployment that spreads by revision
  resource: deployments
  create: {spec: {template: {spec: {hostNetwork: true, containers: [{name: c, image: x, ports: [{containerPort: 80}], resources: {limits: {example.com/gpu: 1}}}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [pod-template-hash]}]}}}}
- name: deployment that cannot roll
  resource: deployments
  create: {spec: {minReadySeconds: 600, revisionHistoryLimit: -1, strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}}}
- name: deployment that recreates and rolls
  resource: deployments
  create: {spec: {strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}}
- name: deployment with an unknown strategy
  resource: deployments
  create: {spec: {strategy: {type: Canary}}}
- name: deployment changes its selector
  resource: deployments
  create: {}
  update: {spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}}
- name: minimal daemon set
  resource: daemonsets
  create: {}
- name: daemon set that waits for deletes
  resource: daemonsets
  create: {spec: {updateStrategy: {type: OnDelete}}}
- name: daemon set of all pods
  resource: daemonsets
  create: {spec: {selector: {matchLabels: null}, updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}}
- name: daemon set without selector
  resource: daemonsets
  create: {spec: {selector: null, updateStrategy: {rollingUpdate: {maxSurge: 1}}}}
- name: daemon set changes its selector
  resource: daemonsets
  create: {}
  update: {spec: {selector: {matchLabels: {app: b}}, template: {metadata: {labels: {app: b}}}}}
- name: minimal job
  resource: jobs
  create: {}
- name: job with labelled pods
  resource: jobs
  create: {spec: {parallelism: 3, template: {metadata: {labels: {app: a}}}}}
- name: indexed job
  resource: jobs
  create: {metadata: {labels: {own: a}}, spec: {completions: 3, completionMode: Indexed, backoffLimitPerIndex: 1}}
- name: job with a manual selector
  resource: jobs
  create: {spec: {manualSelector: true, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}}}}
- name: job that chooses its selector
  resource: jobs
  create: {spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a, job-name: other}}}}}
- name: job that lacks its manual selector
  resource: jobs
  create: {spec: {manualSelector: true, template: {metadata: {labels: {app: a}}}}}
- name: job that never ends
  resource: jobs
  create: {spec: {template: {spec: {restartPolicy: null, containers: []}}}}
- name: job with negative numbers
  resource: jobs
  create: {spec: {parallelism: -1, completions: -1, backoffLimit: -1, activeDeadlineSeconds: -1, ttlSecondsAfterFinished: -1}}
- name: indexed job without completions
  resource: jobs
  create: {spec: {parallelism: 2, completionMode: Indexed}}
- name: job changes its pods
  resource: jobs
  create: {}
  update: {spec: {parallelism: 2, completions: 2, template: {spec: {nodeSelector: {a: b}}}}}
- name: suspended job changes its nodes
  resource: jobs
  create: {spec: {suspend: true}}
  update: {spec: {template: {spec: {nodeSelector: {a: b}}}}}
- name: indexed job grows
  resource: jobs
  create: {spec: {completions: 1, completionMode: Indexed}}
  update: {spec: {completions: 2}}

# Events
- name: minimal event
  resource: events
  create: {}
- name: event without time or type
  resource: events
  create: {eventTime: null, type: Odd}
- name: event that says too little
  resource: events
  create: {reason: '', action: '', reportingController: '', reportingInstance: '', series: {count: 1}}
- name: event that says too much
  resource: events
  create: {reason: RRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRRR}
- name: event repeats
  resource: events
  create: {}
  update: {series: {count: 2, lastObservedTime: '2026-01-01T00:00:01.000000Z'}}
- name: event is reworded
  resource: events
  create: {}
  update: {note: other, reason: Other}
