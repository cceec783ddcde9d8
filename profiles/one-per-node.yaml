# A common surprise: more replicas than nodes, with a rule against sharing one.
name: one-per-node
description: 50 replicas with hostname anti-affinity on 20 nodes, of which 20 bind and 30 wait

cluster:
  pools:
    - {name: node, nodes: 20}

templates:
  web:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: web}}
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - {template: web, expect: wait} # those that wait are not counted as late

load:
  pods: 50
