cluster:
  pools:
    - {name: node, nodes: 200, resources: {cpu: 4, memory: 32Gi}}
templates:
  web:
    apiVersion: v1
    kind: Pod
    spec:
      containers:
        - {name: main, image: pause, resources: {requests: {cpu: 100m}}}
workloads:
  - template: web
load:
  pods: 800
  warmup: 20
  timeout: 3s
sweep:
  rate: 200
