# What optimistic workers cost each other, and what they do to a cluster that nobody checks.
# Try also --best-of 1,16, --staleness 0s,100ms or --fullness 60,100, with --check on --sharing shared.
name: conflicts
description: Conflicts among 1 to 8 workers that fill a cluster to 95%, with shared nodes or shards, checked or not

cluster:
  pools:
    - name: node
      nodes: 900
      resources: {cpu: 4, memory: 32Gi}

templates:
  web:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 50
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
      containers: &containers
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 500m, memory: 1Gi}
  cache:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: cache}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: cache}}
      containers: *containers

workloads:
  - {template: web, weight: 19}
  - {template: cache, weight: 1}

load:
  pods: 4000

sweep:
  workers: [1, 2, 4, 8]
  sharing: [shared, shard]
  check: [on, off]
  fullness: 95
