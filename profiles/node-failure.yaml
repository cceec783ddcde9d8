# The Deployment gets over each loss. The storm's pods have no controller, so
# those on a failed or drained node are gone for good. See docs/moving.md.
name: node-failure
description: Nodes join, fail and are drained under a Deployment, with the time to reschedule its pods

cluster:
  pools:
    - name: node
      nodes: 30
      resources: {cpu: 4, memory: 16Gi}
      images: {"pause:3.10": 1Mi}
  placed:
    - {template: agent, perNode: 1} # like a DaemonSet: new nodes get one, and drains leave it

kubelets:
  startTime: 200ms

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
            requests: {cpu: 100m, memory: 256Mi}
  agent:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: agent}
    spec:
      tolerations:
        - {operator: Exists}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 50m, memory: 256Mi}

deployments:
  - {name: web, template: web, replicas: 90}

steps:
  - {at: 1s, do: fail, pool: node, count: 3, toleration: 2s} # a real cluster waits 300s
  - {at: 4s, do: drain, pool: node, count: 3}
  - {at: 6s, do: join, pool: node, count: 6, boot: 1s}

workloads:
  - template: batch

load:
  duration: 8s

sweep:
  rate: 20
