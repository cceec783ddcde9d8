# A Deployment that filled 12 nodes shrinks to a third, which leaves each node a quarter
# used. The autoscaler drains and removes nodes, as fast as the disruption budget lets it,
# until those that are left are half used. The storm's short jobs hold a node while they run.
name: consolidate
description: After a scale-down, under-used nodes are drained under a budget and removed

cluster:
  pools:
    - name: general
      nodes: 12
      images: {"pause:3.10": 1Mi}
      autoscale: {min: 2, max: 12, boot: 1s}
  placed:
    - {template: agent, perNode: 1}

kubelets:
  startTime: 100ms

autoscaler:
  every: 200ms
  consolidate: {below: 50, after: 1s}

objects:
  - kind: PodDisruptionBudget
    metadata: {name: web}
    spec:
      maxUnavailable: 25%
      selector: {matchLabels: {app: web}}

templates:
  agent:
    kind: Pod
    spec:
      containers:
        - {name: pause, image: "pause:3.10", resources: {requests: {cpu: 250m, memory: 256Mi}}}
  web:
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: pause, image: "pause:3.10", resources: {requests: {cpu: 500m, memory: 1Gi}}}
  job:
    kind: Pod
    spec:
      containers:
        - {name: pause, image: "pause:3.10", resources: {requests: {cpu: 100m, memory: 128Mi}}}

deployments:
  - {name: web, template: web, replicas: 72}

steps:
  - {at: 500ms, do: scale, deployment: web, replicas: 24}

workloads:
  - {template: job, lifetime: 500ms}

load:
  pods: 50

sweep:
  rate: 50
