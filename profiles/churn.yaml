# A cluster in its steady state: it is 80% full before the first measured pod, and each pod that
# binds makes the oldest of its workload leave. The storm offers more pods than the cluster holds.
# Try also --fullness 50,80,95 to see what the last free room costs.
name: churn
description: Pods finish as others arrive, on a cluster that is held 80% full

cluster:
  pools:
    - name: node
      nodes: 200
      resources: {cpu: 4, memory: 32Gi}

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
            requests: {cpu: 250m, memory: 512Mi}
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
            requests: {cpu: 500m, memory: 2Gi}

workloads:
  - {template: web, weight: 3}
  - {template: batch, weight: 1}

load:
  duration: 10s
  warmup: 20
  arrival: {shape: poisson}
  churn: true

sweep:
  rate: 400
  fullness: 80
