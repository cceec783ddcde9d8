# A shop whose pods prefer to be near what they call, under the default scoring and under one
# that ignores the preference. The traffic is a model of each final placement: no packets are sent.
name: traffic
description: Where calls between pods would go, with and without pod affinity, on three kinds of network

cluster:
  pools:
    - {name: node, nodes: 60, resources: {cpu: 16, memory: 64Gi}}
    - name: data
      nodes: 3
      zones: [zone-a]
      taints: [{key: data, effect: NoSchedule}]
  placed:
    - {template: cache, pods: 15, pools: [node]}
    - {template: db, perNode: 1, pools: [data]}

objects:
  - kind: Service
    metadata: {name: api}
    spec: {selector: {app: api}, ports: [{port: 80}]}
  - kind: Service
    metadata: {name: cache}
    spec: {selector: {app: cache}, ports: [{port: 6379}], trafficDistribution: PreferSameNode}
  - kind: Service
    metadata: {name: db}
    spec: {selector: {app: db}, ports: [{port: 5432}]}

templates:
  web:
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}
      containers: &containers
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
  api:
    kind: Pod
    metadata:
      labels: {app: api}
    spec:
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: db}}}
      containers: *containers
  cache:
    kind: Pod
    metadata:
      labels: {app: cache}
    spec:
      containers: *containers
  db:
    kind: Pod
    metadata:
      labels: {app: db}
    spec:
      tolerations: [{key: data, operator: Exists}]
      containers: *containers

workloads:
  - {template: web, weight: 2}
  - {template: api, weight: 1}

load:
  pods: 600

scheduler:
  configs:
    default: {}
    no-affinity:
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: KubeSchedulerConfiguration
      clientConnection: {qps: -1} # kube-scheduler keeps a configuration's limit, which is 50 if unset
      profiles:
        - plugins:
            score:
              disabled: [{name: InterPodAffinity}]

traffic:
  calls:
    - {from: web, to: cache, weight: 4}
    - {from: web, to: api, weight: 1}
    - {from: api, to: db, weight: 3}
  # These costs are illustrative assumptions, not measurements. Measure your own network, and put its figures here.
  # Each is what a path adds to a call, there and back. A mesh adds `sidecar` to every call, for both proxies together.
  networks:
    example-overlay: {sameNode: 40us, sameZone: 250us, crossZone: 1100us, sidecar: 600us}
    example-routed: {sameNode: 40us, sameZone: 180us, crossZone: 1030us, sidecar: 600us}
    example-ebpf: {sameNode: 20us, sameZone: 150us, crossZone: 1000us, sidecar: 500us}
