# A yardstick: basic, with no two pods on a node. Searches grow longer as the nodes fill.
name: anti-affinity
description: Throughput of 4,000 pods that each need a node to themselves, on 5,000 nodes

cluster:
  pools:
    - name: node
      nodes: 5000
      resources: {cpu: 4, memory: 32Gi}
      maxPods: 110
      zones: [zone-a, zone-b, zone-c]

templates:
  loner:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: loner}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: loner}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: loner

load:
  pods: 4000
