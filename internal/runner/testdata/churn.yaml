cluster:
  pools:
    - {name: node, nodes: 10, resources: {cpu: 4, memory: 32Gi}}
templates:
  web:
    apiVersion: v1
    kind: Pod
    spec:
      containers:
        - {name: main, image: pause, resources: {requests: {cpu: 100m}}}
workloads:
  - template: web
  - {template: web, name: other, weight: 3}
load:
  pods: 500
  warmup: 20
  backlog: 20
  churn: true
sweep:
  rate: 200
  fullness: 50
