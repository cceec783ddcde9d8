name: own
description: A profile that is not built in

cluster:
  pools:
    - {name: node, nodes: 400, resources: {cpu: 8, memory: 32Gi}, maxPods: 110}

templates:
  small:
    apiVersion: v1
    kind: Pod
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources: {requests: {cpu: 100m}}

workloads:
  - template: small

load:
  pods: 1000

sweep:
  rate: [200, max]
