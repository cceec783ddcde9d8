# A budget that wants every replica available allows no eviction at all. Each
# node has one such pod, so the first drain gives up and the upgrade stops.
# See docs/moving.md.
name: blocked-drain
description: A rolling upgrade that a disruption budget stops at its first node

cluster:
  pools:
    - name: node
      nodes: 6
      resources: {cpu: 4, memory: 16Gi}
      images: {"pause:3.10": 1Mi}

kubelets:
  startTime: 200ms

objects:
  - kind: PodDisruptionBudget
    metadata: {name: database}
    spec:
      minAvailable: 100%
      selector: {matchLabels: {app: database}}
  - kind: PodDisruptionBudget
    metadata: {name: web}
    spec:
      maxUnavailable: 25%
      selector: {matchLabels: {app: web}}

templates:
  database:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: database}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: database}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 1, memory: 256Mi}
  web:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 250m, memory: 256Mi}
  batch:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: batch}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 50m, memory: 256Mi}

deployments:
  - {name: database, template: database, replicas: 6}
  - {name: web, template: web, replicas: 12}

steps:
  - {at: 1s, do: upgrade, pool: node, boot: 1s, timeout: 4s}

workloads:
  - template: batch

load:
  duration: 6s

sweep:
  rate: 20
