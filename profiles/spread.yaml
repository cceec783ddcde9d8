# A yardstick: basic, with a hard zone constraint.
name: spread
description: Throughput of 50,000 pods that must spread over three zones, on 5,000 nodes

cluster:
  pools:
    - name: node
      nodes: 5000
      resources: {cpu: 4, memory: 32Gi}
      maxPods: 110
      zones: [zone-a, zone-b, zone-c]

templates:
  spread:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: spread}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 5
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: spread}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: spread

load:
  pods: 50000
