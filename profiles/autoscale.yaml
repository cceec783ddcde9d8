# Four workloads outgrow a small cluster, and only one gets all the nodes that it needs:
#   web        70 pods, 7 to a node beside its agent: the general pool grows from 2 to 10
#   oversized  10 pods of 6 CPUs: too large for a general node
#   legacy     10 pods, of which 3 fit the one pool that they select: it may not grow
#   train      10 pods of a GPU each, of which 4 fit: the gpu pool stops at its maximum
name: autoscale
description: An autoscaler that grows for one workload, and says why it does not for three others

cluster:
  pools:
    - name: general
      nodes: 2
      autoscale: {min: 2, max: 20, boot: 1s}
    - name: gpu
      nodes: 0
      resources: {cpu: 8, nvidia.com/gpu: 2}
      taints:
        - {key: gpu, effect: NoSchedule}
      autoscale: {min: 0, max: 2, boot: 1s}
    - name: legacy
      nodes: 1
      taints:
        - {key: legacy, effect: NoSchedule}
  placed:
    - {template: agent, perNode: 1}

autoscaler:
  every: 250ms

templates:
  agent:
    kind: Pod
    spec:
      tolerations:
        - operator: Exists
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 500m, memory: 256Mi}}}
  web:
    kind: Pod
    spec:
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 500m, memory: 1Gi}}}
  oversized:
    kind: Pod
    spec:
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 6, memory: 4Gi}}}
  legacy:
    kind: Pod
    spec:
      nodeSelector: {podstorm.io/pool: legacy}
      tolerations:
        - {key: legacy, operator: Exists}
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 1, memory: 1Gi}}}
  train:
    kind: Pod
    spec:
      nodeSelector: {podstorm.io/pool: gpu}
      tolerations:
        - {key: gpu, operator: Exists}
      containers:
        - {name: pause, image: pause, resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}}

workloads:
  - {template: web, weight: 7}
  - {template: oversized, expect: wait}
  - {template: legacy, expect: wait}
  - {template: train, expect: wait}

load:
  pods: 100

sweep:
  rate: 100
