# Which percentageOfNodesToScore to run. Copy this file and make its pools and
# templates yours.
name: tuning
description: The full sweep, three times over, of a mixed workload on a mixed, partly full cluster
repeats: 3

cluster:
  # The nodes axis scales the pools, and the pods placed on them, in proportion.
  pools:
    - name: general
      nodes: 3500
      resources: {cpu: 16, memory: 64Gi}
      zones: &zones [zone-a, zone-b, zone-c]
    - name: highmem
      nodes: 1000
      resources: {cpu: 16, memory: 128Gi}
      labels: {memory: high}
      zones: *zones
    - name: batch
      nodes: 500
      resources: {cpu: 32, memory: 64Gi}
      taints:
        - {key: dedicated, value: batch, effect: NoSchedule}
      zones: *zones
  # Running before the storm starts, so that nodes differ and scores matter.
  placed:
    - {template: agent, perNode: 1}
    - {template: cache, pods: 1000, pools: [highmem]}
    - {template: api, pods: 14000, pools: [general, highmem]}

templates:
  agent:
    apiVersion: v1
    kind: Pod
    metadata:
      namespace: kube-system
      labels: {app: agent}
    spec:
      tolerations:
        - operator: Exists
      containers:
        - &pause
          name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 128Mi}
  web:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 100m, memory: 256Mi}
  api:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: api}
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              preference:
                matchExpressions:
                  - {key: podstorm.io/pool, operator: In, values: [general]}
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 500m, memory: 1Gi}
  cache: # fits a fifth of the nodes, so its search runs longer
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: cache}
    spec:
      nodeSelector: {memory: high}
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 250m, memory: 4Gi}
  job: # fits a tenth
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: job}
    spec:
      nodeSelector: {podstorm.io/pool: batch}
      tolerations:
        - {key: dedicated, value: batch, effect: NoSchedule}
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 500m, memory: 1Gi}

workloads: # small enough that all of them fit the smallest cluster
  - {template: web, weight: 70}
  - {template: api, weight: 20}
  - {template: cache, weight: 5}
  - {template: job, weight: 5}

load:
  pods: 20000 # at rate max
  duration: 5s # at a fixed rate
  warmup: 500
  arrival: {shape: poisson}

sweep:
  nodes: [500, 1000, 2000, 5000]
  percentageOfNodesToScore: [0, 5, 20, 50, 100] # 0 is kube-scheduler's default, which adapts to cluster size
  rate: [1000, max]
