# Three at a time, a new node joins, an old one is drained, and then removed.
# The budget sets the pace: evictions wait until earlier replacements are ready.
# See docs/moving.md.
name: upgrade
description: A rolling upgrade of 12 nodes, under a disruption budget that keeps 90% of a Deployment available

cluster:
  pools:
    - name: node
      nodes: 12
      resources: {cpu: 4, memory: 16Gi}
      images: {"pause:3.10": 1Mi}

kubelets:
  startTime: 200ms

objects:
  - kind: PodDisruptionBudget
    metadata: {name: web}
    spec:
      minAvailable: 90%
      selector: {matchLabels: {app: web}}

templates:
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
            requests: {cpu: 500m, memory: 256Mi}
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
  - {name: web, template: web, replicas: 40}

steps:
  - {at: 1s, do: upgrade, pool: node, surge: 3, boot: 1s}

workloads:
  - template: batch

load:
  duration: 8s

sweep:
  rate: 20
