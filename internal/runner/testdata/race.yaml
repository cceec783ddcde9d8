# Four variants of 60 pods on 60 nodes that hold four: each node must get one of each, and no order of choices is a dead end.
cluster:
  pools: [{nodes: 60}]
templates:
  web:
    kind: Pod
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]
      topologySpreadConstraints:
        - {topologyKey: topology.kubernetes.io/zone, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
workloads: [{template: web, variants: 4}]
load: {pods: 240}
sweep: {workers: 8, staleness: 20ms, fullness: 100}
