# A spread constraint is heeded only when a pod is placed. Here web starts level, with 20
# pods in each zone. It scales down, and the spot nodes of zone-c go. It scales up before
# they are back, so zone-c holds 8 pods and the others about 26 each. Nothing mends that
# until the descheduler starts, and 12 evictions level the zones again.
name: drift
description: Skew builds up after a scale-down and a scale-up, and a descheduler repairs it

cluster:
  pools:
    - {name: main, nodes: 8, zones: [zone-a, zone-b]}
    - {name: edge, nodes: 1, zones: [zone-c]}
    - {name: spot, nodes: 3, zones: [zone-c]}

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
        - {name: pause, image: pause, resources: {requests: {cpu: 480m, memory: 1Gi}}}
  other:
    kind: Pod
    spec:
      nodeSelector: {podstorm.io/pool: main}
      containers:
        - {name: pause, image: pause, resources: {requests: {cpu: 5m, memory: 16Mi}}}

deployments:
  - {name: web, template: web, replicas: 60}

steps:
  - {at: 300ms, do: scale, deployment: web, replicas: 15}
  - {at: 600ms, do: remove, pool: spot, count: 3}
  - {at: 900ms, do: scale, deployment: web, replicas: 60}
  - {at: 3s, do: join, pool: spot, count: 3}

# Without this section, the skew is reported and stays.
descheduler: {start: 3500ms, every: 250ms, maxEvictions: 4}

workloads:
  - {template: other}

load:
  pods: 50

sweep:
  rate: 50
