name: quality
description: Pods with soft preferences on unequal nodes
cluster:
  pools:
    - {name: small, nodes: 300, resources: {cpu: 4, memory: 16Gi}, zones: &zones [a, b, c]}
    - {name: fast, nodes: 50, resources: {cpu: 8, memory: 16Gi}, zones: *zones}
    - name: spot
      nodes: 150
      resources: {cpu: 8, memory: 32Gi}
      taints: [{key: spot, effect: PreferNoSchedule}]
      zones: *zones
templates:
  web:
    apiVersion: v1
    kind: Pod
    metadata: {labels: {app: web}}
    spec:
      topologySpreadConstraints:
        - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
      containers:
        - {name: pause, image: "pause:3.10", resources: {requests: {cpu: 250m, memory: 512Mi}}}
  db:
    apiVersion: v1
    kind: Pod
    metadata: {labels: {app: db}}
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 50, preference: {matchExpressions: [{key: podstorm.io/pool, operator: In, values: [fast]}]}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}}
      containers:
        - {name: pause, image: "pause:3.10", resources: {requests: {cpu: 1, memory: 3Gi}}}
workloads:
  - {template: web, weight: 9}
  - {template: db, weight: 1}
load: {pods: 2000, warmup: 50}
sweep:
  percentageOfNodesToScore: [5, 100]
  rate: [max]
