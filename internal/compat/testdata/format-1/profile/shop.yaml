name: shop
description: Every section of a profile, on a small cluster
seed: 7
repeats: 2

cluster:
  pools:
    - name: general
      nodes: 150
      resources: {cpu: 8, memory: 32Gi, ephemeral-storage: 100Gi}
      maxPods: 60
      labels: {tier: general, release: 1.10, slot: "s{index}"}
      images: {"web:1": 70Mi}
      volumeLimits: {disk.example.com: 25}
    - name: gpu
      nodes: 3
      resources: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 4}
      zones: [zone-a]
      names: [gpu-a, gpu-b, gpu-c]
      nodeLabels: {rack: [r1, r1, r2]}
      withoutLabels: [kubernetes.io/arch]
      images: {"train:1": 2Gi}
      imagesOn: {"train:1": [0, 2]}
      taints: [{key: gpu, value: a100, effect: NoSchedule}]
    - name: spare
      nodes: 2
      autoscale: {min: 2, max: 4, boot: 100ms}
    - {name: parked, nodes: 1, cordoned: yes}
  placed:
    - {template: agent, perNode: 1}
    - {template: cache, pods: 30, pools: [general]}
    - {template: train, on: [0, 2], started: [2, 1], pools: [gpu]}

kubelets: {pullRate: 1Gi, imageSize: 20Mi, startTime: 10ms}

objects:
  - {kind: PriorityClass, metadata: {name: high}, value: 1_000}
  - {file: objects.yaml}

templates:
  web: {file: web.yaml, name: web}
  agent:
    kind: Pod
    spec:
      tolerations: [{operator: Exists}]
      containers: &small
        - {name: main, image: pause, resources: {requests: {cpu: 50m, memory: 64Mi}}}
  cache:
    kind: Pod
    metadata: {labels: {app: cache}}
    spec:
      topologySpreadConstraints:
        - {topologyKey: topology.kubernetes.io/zone, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: cache}}}
      containers: *small
  batch:
    kind: Pod
    metadata: {namespace: jobs, labels: {app: batch}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: batch}}}
      containers: *small
  train:
    apiVersion: v1
    kind: Pod
    spec:
      priorityClassName: high
      tolerations: [{key: gpu, operator: Exists}]
      containers:
        - {name: train, image: "train:1", resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}}
  huge:
    kind: Pod
    spec:
      containers:
        - {name: main, image: pause, resources: {requests: {cpu: 64}}}

workloads:
  - {template: web, weight: 15, variants: 2}
  - {template: batch, name: nightly, weight: 4, lifetime: 200ms..400ms, failShare: 0.25}
  - {template: huge, expect: wait}

load:
  pods: 400
  duration: 2s
  warmup: 20
  arrival: {shape: ramp, from: 0.5}
  backlog: 500
  timeout: 20s
  generators: 1

scheduler:
  events: true
  configs:
    packing: {file: packing.yaml}

sweep:
  nodes: 156
  percentageOfNodesToScore: [0, 100]
  rate: 200
  workers: 2
  scheduler: [schedworker]
  sharing: shared
  bestOf: 2
  staleness: 0s
  check: on

faults:
  - {kind: latency, at: 400ms, for: 200ms, delay: 20ms, resources: [pods/binding]}
  - {kind: freeze, role: scheduler, member: 1, at: 1s, for: 100ms}

deployments:
  - {name: store, template: cache, replicas: 6}

prepare:
  - {do: createPods, template: batch, count: 3, until: bound}
  - {do: create, objects: [{kind: Namespace, metadata: {name: extra}}]}

steps:
  - {at: 200ms, do: join, pool: general, count: 2, boot: 50ms}
  - {at: 600ms, do: scale, deployment: store, replicas: 9}
  - {at: 800ms, do: drain, pool: spare, count: 1, timeout: 5s}

autoscaler:
  every: 500ms
  consolidate: {below: 40, after: 1m, timeout: 10s}

descheduler: {start: 1s, every: 500ms, maxEvictions: 2}

traffic:
  calls: [{from: web, to: cache, weight: 3}]
  networks:
    overlay: {sameNode: 40us, sameZone: 250us, crossZone: 1100us, sidecar: 600us}

thresholds: [p99<2s]
