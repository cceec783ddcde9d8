# A first look. Its cells are short and run once, so take its plots as a sketch
# and decide with the tuning profile.
name: quick
description: A short sweep of percentageOfNodesToScore against cluster size, up to 5,000 nodes

cluster:
  pools:
    - name: node
      nodes: 5000
      resources: {cpu: 4, memory: 32Gi}
      maxPods: 110
      zones: [zone-a, zone-b, zone-c]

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
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: web

load:
  pods: 8000 # at rate max
  duration: 1s # at a fixed rate
  warmup: 100 # not measured: they open the connections

sweep:
  nodes: [500, 2000, 5000]
  percentageOfNodesToScore: [5, 30, 100]
  rate: [2000, max] # latency at 2,000 pods a second, throughput at max
