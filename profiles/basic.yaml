# The yardstick: one cell, to compare schedulers, machines and versions.
name: basic
description: Throughput of 50,000 plain pods on 5,000 identical nodes

cluster:
  pools:
    - name: node
      nodes: 5000
      resources: {cpu: 4, memory: 32Gi}
      maxPods: 110
      zones: [zone-a, zone-b, zone-c]

templates:
  basic:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: basic}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: basic

load:
  pods: 50000

sweep:
  rate: [max] # as fast as the scheduler takes them: throughput only
