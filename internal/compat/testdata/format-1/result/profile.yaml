name: shop
description: Every section of a profile, on a small cluster
seed: 7
repeats: 2
cluster:
  pools:
    - name: general
      nodes: 150
      resources:
        cpu: "8"
        ephemeral-storage: 100Gi
        memory: 32Gi
      maxPods: 60
      zones:
        - zone-a
        - zone-b
        - zone-c
      labels:
        release: "1.10"
        slot: s{index}
        tier: general
      images:
        web:1: 70Mi
      volumeLimits:
        disk.example.com: 25
    - name: gpu
      nodes: 3
      resources:
        cpu: "16"
        memory: 64Gi
        nvidia.com/gpu: "4"
      maxPods: 110
      zones:
        - zone-a
      names:
        - gpu-a
        - gpu-b
        - gpu-c
      nodeLabels:
        rack:
          - r1
          - r1
          - r2
      withoutLabels:
        - kubernetes.io/arch
      taints:
        - key: gpu
          value: a100
          effect: NoSchedule
      images:
        train:1: 2Gi
      imagesOn:
        train:1: [0, 2]
    - name: spare
      nodes: 2
      resources:
        cpu: "4"
        memory: 32Gi
      maxPods: 110
      zones:
        - zone-a
        - zone-b
        - zone-c
      autoscale:
        min: 2
        max: 4
        boot: 100ms
    - name: parked
      nodes: 1
      resources:
        cpu: "4"
        memory: 32Gi
      maxPods: 110
      zones:
        - zone-a
        - zone-b
        - zone-c
      cordoned: true
  placed:
    - template: agent
      perNode: 1
    - template: cache
      pods: 30
      pools:
        - general
    - template: train
      on: [0, 2]
      started: [2, 1]
      pools:
        - gpu
kubelets:
  pullRate: 1Gi
  imageSize: 20Mi
  startTime: 10ms
objects:
  - kind: PriorityClass
    apiVersion: scheduling.k8s.io/v1
    metadata:
      name: high
    value: 1000
  - kind: Service
    apiVersion: v1
    metadata:
      name: cache
      namespace: default
    spec:
      ports:
        - port: 6379
          targetPort: 0
      selector:
        app: cache
      trafficDistribution: PreferSameZone
    status:
      loadBalancer: {}
  - kind: PodDisruptionBudget
    apiVersion: policy/v1
    metadata:
      name: cache
      namespace: default
    spec:
      selector:
        matchLabels:
          app: cache
      maxUnavailable: 50%
    status:
      disruptionsAllowed: 0
      currentHealthy: 0
      desiredHealthy: 0
      expectedPods: 0
  - kind: ReplicaSet
    apiVersion: apps/v1
    metadata:
      name: web
      namespace: default
      annotations:
        podstorm.io/inert: "true"
    spec:
      replicas: 0
      selector:
        matchLabels:
          app: web
          pod-template-hash: web
      template:
        metadata:
          labels:
            app: web
            pod-template-hash: web
        spec:
          containers:
            - name: unused
              image: pause
              resources: {}
    status:
      replicas: 0
templates:
  agent:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: main
          image: pause
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
      tolerations:
        - operator: Exists
    status: {}
  batch:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: jobs
      labels:
        app: batch
    spec:
      containers:
        - name: main
          image: pause
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app: batch
              topologyKey: kubernetes.io/hostname
    status: {}
  cache:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
      labels:
        app: cache
    spec:
      containers:
        - name: main
          image: pause
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
      topologySpreadConstraints:
        - maxSkew: 2
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: cache
    status: {}
  huge:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: main
          image: pause
          resources:
            requests:
              cpu: "64"
    status: {}
  train:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: train
          image: train:1
          resources:
            limits:
              cpu: "2"
              nvidia.com/gpu: "1"
      tolerations:
        - key: gpu
          operator: Exists
      priorityClassName: high
    status: {}
  web:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
      labels:
        app: web
        pod-template-hash: web
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: web
          uid: web
          controller: true
    spec:
      containers:
        - name: web
          image: web:1
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
      topologySpreadConstraints:
        - maxSkew: 5
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels:
              app: web
    status: {}
workloads:
  - template: web
    name: web
    weight: 15
    expect: bind
    variants: 2
  - template: batch
    name: nightly
    weight: 4
    expect: bind
    lifetime: 200ms..400ms
    failShare: 0.25
  - template: huge
    name: huge
    weight: 1
    expect: wait
load:
  pods: 400
  duration: 2s
  warmup: 20
  arrival:
    shape: ramp
    from: 0.5
  backlog: 500
  timeout: 20s
  generators: 1
scheduler:
  events: true
  configs:
    packing:
      kind: KubeSchedulerConfiguration
      apiVersion: kubescheduler.config.k8s.io/v1
      leaderElection:
        leaderElect: null
        leaseDuration: 0s
        renewDeadline: 0s
        retryPeriod: 0s
        resourceLock: ""
        resourceName: ""
        resourceNamespace: ""
      clientConnection:
        kubeconfig: ""
        acceptContentTypes: ""
        contentType: ""
        qps: 0
        burst: 0
      profiles:
        - pluginConfig:
            - name: NodeResourcesFit
              args:
                scoringStrategy:
                  type: MostAllocated
sweep:
  nodes: [156]
  percentageOfNodesToScore: [0, 100]
  rate:
    - "200"
  workers: [2]
  scheduler:
    - schedworker
  sharing:
    - shared
  bestOf: [2]
  staleness:
    - 0s
  check:
    - true
faults:
  - kind: latency
    at: 400ms
    for: 200ms
    resources:
      - pods/binding
    delay: 20ms
  - kind: freeze
    at: 1s
    for: 100ms
    role: scheduler
    member: 1
deployments:
  - name: store
    template: cache
    replicas: 6
prepare:
  - do: createPods
    template: batch
    count: 3
    until: bound
  - do: create
    objects:
      - kind: Namespace
        apiVersion: v1
        metadata:
          name: extra
        spec: {}
        status: {}
steps:
  - at: 200ms
    do: join
    count: 2
    pool: general
    boot: 50ms
  - at: 600ms
    do: scale
    deployment: store
    replicas: 9
  - at: 800ms
    do: drain
    count: 1
    pool: spare
    timeout: 5s
autoscaler:
  every: 500ms
  consolidate:
    below: 40
    after: 1m0s
    timeout: 10s
descheduler:
  every: 500ms
  start: 1s
  maxEvictions: 2
traffic:
  calls:
    - from: web
      to: cache
      weight: 3
  networks:
    overlay:
      sameNode: "40µs"
      sameZone: "250µs"
      crossZone: 1.1ms
      sidecar: "600µs"
thresholds:
  - p99<2s
