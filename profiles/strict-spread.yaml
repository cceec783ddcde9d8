# Every node gets its next pod before any gets one more, and the zones keep step.
# Keep the size a multiple of three: with unequal zones, the two rules end up
# forbidding every node.
name: strict-spread
description: Pods that allow a skew of only 1, over both zones and nodes

cluster:
  pools:
    - name: node
      nodes: 1500
      resources: {cpu: 4, memory: 32Gi}
      maxPods: 110
      zones: [zone-a, zone-b, zone-c]

templates:
  even:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: even}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: even}}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: even}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: even

load:
  pods: 9000
