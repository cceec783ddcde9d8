name: quick
description: A short sweep of percentageOfNodesToScore against cluster size, up to 5,000 nodes
seed: 1
repeats: 3
cluster:
  pools:
    - name: node
      nodes: 5000
      resources:
        cpu: "4"
        memory: 32Gi
      maxPods: 110
      zones:
        - zone-a
        - zone-b
        - zone-c
templates:
  web:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
      labels:
        app: web
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests:
              cpu: 100m
              memory: 500Mi
    status: {}
workloads:
  - template: web
    name: web
    weight: 1
    expect: bind
load:
  pods: 8000
  duration: 1s
  warmup: 100
  arrival:
    shape: constant
  backlog: 2000
  timeout: 30s
scheduler:
  events: false
sweep:
  nodes: [500, 2000, 5000]
  percentageOfNodesToScore: [5, 30, 100]
  rate:
    - "2000"
    - max
  workers: [1]
  scheduler:
    - schedworker
