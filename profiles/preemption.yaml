# Each node runs four pods of 900m. An urgent pod needs the room of three, and
# the disruption budget decides which one stays.
name: preemption
description: Urgent pods that must evict others from a full cluster of 1,000 nodes

cluster:
  pools:
    - {name: node, nodes: 1000, resources: {cpu: 4, memory: 32Gi}}
  placed:
    - {template: batch, perNode: 3}
    - {template: guarded, perNode: 1}

objects:
  - {kind: PriorityClass, metadata: {name: low}, value: 10}
  - {kind: PriorityClass, metadata: {name: high}, value: 1000}
  - kind: PodDisruptionBudget
    metadata: {name: guarded}
    spec:
      minAvailable: 100%
      selector: {matchLabels: {app: guarded}}

templates:
  batch:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: batch}
    spec:
      priorityClassName: low
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 900m, memory: 1Gi}
  guarded:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: guarded}
    spec:
      priorityClassName: low
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 900m, memory: 1Gi}
  urgent:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: urgent}
    spec:
      priorityClassName: high
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 3, memory: 1Gi}

workloads:
  - template: urgent

load:
  pods: 800
