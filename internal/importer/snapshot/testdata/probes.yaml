# Pods to judge against cluster.yaml. Each turns on something else that an import must keep.
kind: List
items:
- {kind: Pod, metadata: {name: images, namespace: acme-shop}, spec: {containers: [{name: a, image: acme/web}, {name: b, image: "acme/db:1.10", resources: {requests: {cpu: "1"}}}]}}
- kind: Pod
  metadata: {name: replica, namespace: acme-shop, labels: {app: acme-web, pod-template-hash: acme1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: acme-web-acme1, uid: u, controller: true}]}
  spec: &small {containers: [{name: a, image: pause, resources: {requests: {cpu: 100m}}}]}
- {kind: Pod, metadata: {name: stateful, namespace: acme-data, labels: {app: acme-db}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: acme-db, uid: u, controller: true}]}, spec: *small}
- {kind: Pod, metadata: {name: controlled, namespace: acme-shop, labels: {app: acme-old}, ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: acme-old, uid: u, controller: true}]}, spec: *small}
- {kind: Pod, metadata: {name: served, namespace: acme-shop, labels: {app: acme-cache}}, spec: *small}
- {kind: Pod, metadata: {name: attracted, namespace: acme-shop, labels: {acme-tier: acme-front}}, spec: *small}
- {kind: Pod, metadata: {name: attracted-in-default, labels: {acme-tier: acme-front}}, spec: *small}
- {kind: Pod, metadata: {name: repelled, namespace: acme-shop, labels: {acme-noisy: "true"}}, spec: *small}
- {kind: Pod, metadata: {name: tolerant}, spec: {<<: *small, tolerations: [{key: acme.example/dedicated, value: acme-ml}, {key: acme-slow, operator: Exists}]}}
- {kind: Pod, metadata: {name: anywhere}, spec: {<<: *small, tolerations: [{operator: Exists}], nodeSelector: {kubernetes.io/os: linux}}}
- {kind: Pod, metadata: {name: ports}, spec: {containers: [{name: a, image: pause, ports: [{containerPort: 1, hostPort: 9100}, {containerPort: 2, hostPort: 8080, hostIP: 192.0.2.7}]}]}}
- {kind: Pod, metadata: {name: other-address}, spec: {containers: [{name: a, image: pause, ports: [{containerPort: 2, hostPort: 8080, hostIP: 192.0.2.8}]}]}}
- {kind: Pod, metadata: {name: large}, spec: {containers: [{name: a, image: pause, resources: {requests: {cpu: 7600m}}}], priorityClassName: acme-spare}}
- {kind: Pod, metadata: {name: preemptor}, spec: {tolerations: [{operator: Exists}], containers: [{name: a, image: pause, resources: {limits: {acme.example/fpga: "1"}}}]}}
- {kind: Pod, metadata: {name: preemptor-by-default}, spec: {nodeSelector: {kubernetes.io/hostname: acme-b1}, containers: [{name: a, image: pause, resources: {requests: {cpu: 7700m}}}]}}
- kind: Pod
  metadata: {name: newer}
  spec:
    <<: *small
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: acme.example/generation, operator: Gt, values: ["4"]}]}]}
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: {matchFields: [{key: metadata.name, operator: In, values: [acme-a2]}]}}]
- kind: Pod
  metadata: {name: spread, namespace: acme-shop, labels: {app: acme-web}}
  spec: {<<: *small, topologySpreadConstraints: [{maxSkew: 1, topologyKey: acme.example/rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: acme-web}}}]}
- kind: Pod
  metadata: {name: follower}
  spec:
    <<: *small
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: acme-cache}}, namespaceSelector: {matchLabels: {acme.example/team: acme-retail}}}
- {kind: Pod, metadata: {name: bound-claim, namespace: acme-data}, spec: {<<: *small, volumes: [{name: v, persistentVolumeClaim: {claimName: acme-db-1}}]}}
- {kind: Pod, metadata: {name: new-claim, namespace: acme-data}, spec: {<<: *small, volumes: [{name: v, persistentVolumeClaim: {claimName: acme-new}}]}}
- {kind: Pod, metadata: {name: local-claim, namespace: acme-data}, spec: {<<: *small, volumes: [{name: v, persistentVolumeClaim: {claimName: acme-near}}]}}
- {kind: Pod, metadata: {name: shared-claim, namespace: acme-shop}, spec: {<<: *small, volumes: [{name: v, persistentVolumeClaim: {claimName: acme-files}}]}}
- {kind: Pod, metadata: {name: same-disk}, spec: {<<: *small, volumes: [{name: v, iscsi: {targetPortal: p, iqn: "iqn.2001-04.example.acme:raw", lun: 0}}]}}
