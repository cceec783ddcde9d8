# For loadgen compare and report gate. One short cell, so that many pairs fit into a
# few minutes. Its pods are dear to score, so that the rate follows the scheduler's
# cycle rather than the disk. For kube-scheduler, add --pods 200.
name: ci
description: One short cell of pods that are dear to score, for comparisons and gates in CI

cluster:
  pools:
    - name: node
      nodes: 1000
      resources: {cpu: 4, memory: 32Gi}
      maxPods: 110
      zones: [zone-a, zone-b, zone-c]

templates:
  web:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: web}}
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-c]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a, zone-b]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-a, zone-c]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-b, zone-c]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-a]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-b]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-c]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-a, zone-b]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-a, zone-c]}]}}
            - {weight: 1, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-b, zone-c]}]}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: web

load:
  pods: 1500
  warmup: 20 # not measured: they open the connections

# No percentage is swept, so a configuration's own applies.
sweep:
  rate: max

# Counts of work, which a busy machine does not move. They hold for either scheduler: a pod
# takes a binding and at most one event, each a call and a write, and one write to create it.
thresholds:
  - unbound = 0
  - apiCallsPerPod <= 2.5
  - etcdWritesPerPod <= 3.5
