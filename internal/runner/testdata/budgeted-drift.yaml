# zone-c has room for 2 of the 12 pods until a node joins. Then 2 evictions level the zones, one at a time.
name: budgeted-drift
cluster:
  pools:
    - {name: main, nodes: 2, resources: {cpu: 16}, zones: [zone-a, zone-b]}
    - {name: edge, nodes: 1, resources: {cpu: 2}, zones: [zone-c]}
    - {name: spot, nodes: 0, resources: {cpu: 16}, zones: [zone-c]}
descheduler: {every: 50ms}
kubelets: {startTime: 300ms}
objects:
  - kind: PodDisruptionBudget
    metadata: {name: web}
    spec:
      maxUnavailable: 1
      selector: {matchLabels: {app: web}}
templates:
  web:
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 1}}}
  other:
    kind: Pod
    spec:
      containers:
        - {name: pause, image: pause}
deployments:
  - {template: web, replicas: 12}
steps:
  - {do: join, pool: spot, count: 1}
workloads:
  - {template: other}
load: {pods: 1}
sweep: {rate: max}
