# A managed cluster as it comes: a system pool that repels ordinary pods, and
# user pools whose 30 pods a node run out long before their CPU does. DaemonSets
# take four of the 30, which leaves room for 26 x 100 = 2,600 web pods.
name: aks-pools
description: A tainted system pool and user pools capped at 30 pods, with more pods than fit

cluster:
  pools:
    - name: system
      nodes: 3
      resources: {cpu: 3860m, memory: 12Gi}
      maxPods: 30
      labels: {kubernetes.azure.com/mode: system}
      taints:
        - {key: CriticalAddonsOnly, value: "true", effect: NoSchedule}
    - {name: small, nodes: 70, resources: {cpu: 3860m, memory: 12Gi}, maxPods: 30}
    - {name: large, nodes: 30, resources: {cpu: 7820m, memory: 27Gi}, maxPods: 30}
  placed:
    - {template: daemon, perNode: 4}

templates:
  daemon:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: daemon}
    spec:
      priorityClassName: system-node-critical
      tolerations:
        - operator: Exists
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 128Mi}
  addon:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: addon}
    spec:
      nodeSelector: {kubernetes.azure.com/mode: system}
      tolerations:
        - {key: CriticalAddonsOnly, operator: Exists}
      containers:
        - name: pause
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
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 50m, memory: 128Mi}
  oversized:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: oversized}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 8, memory: 4Gi} # a large node has 8 cores, but keeps some for itself

workloads:
  - {template: addon, weight: 1}
  - {template: web, weight: 98, expect: wait}
  - {template: oversized, weight: 1, expect: wait}

load:
  pods: 3000
