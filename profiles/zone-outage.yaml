# Two Deployments with a hard zone spread lose a third of their pods. By default
# the dead zone still counts, as an empty one, so the replacements of strict wait
# until it is back. Those of adaptive leave it out. See docs/moving.md.
name: zone-outage
description: A zone is down for 6 seconds, and a hard spread constraint keeps replacements waiting

cluster:
  pools:
    - name: node
      nodes: 30
      resources: {cpu: 4, memory: 16Gi}
      images: {"pause:3.10": 1Mi}

kubelets:
  startTime: 200ms

templates:
  strict:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: strict}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Ignore # the default
          labelSelector: {matchLabels: {app: strict}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 250m, memory: 256Mi}
  adaptive:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: adaptive}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector: {matchLabels: {app: adaptive}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 250m, memory: 256Mi}
  batch:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: batch}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 256Mi}

deployments:
  - {name: strict, template: strict, replicas: 60}
  - {name: adaptive, template: adaptive, replicas: 60}

steps:
  - {at: 2s, do: fail, zone: zone-a, for: 6s, toleration: 2s} # a real cluster waits 300s

workloads:
  - template: batch

load:
  duration: 10s

sweep:
  rate: 20
