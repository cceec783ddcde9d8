# 48 pods, 4 to a node and level over three zones, need 12 nodes, and 9 need one in each zone.
# Many rounds pass while nodes boot, and consolidation is as eager as it can be.
name: wave
cluster:
  pools:
    - {name: general, nodes: 1, autoscale: {max: 50, boot: 500ms}}
autoscaler:
  every: 50ms
  consolidate: {below: 100, after: 0s}
descheduler: {every: 50ms}
templates:
  web:
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 1}}}
  job:
    kind: Pod
    spec:
      containers:
        - {name: pause, image: pause}
kubelets: {}
deployments:
  - {template: web, replicas: 48}
steps:
  - {do: scale, deployment: web, replicas: 9}
workloads:
  - {template: job, lifetime: 1ms}
load: {pods: 1}
sweep: {rate: max}
