# The same storm under two scheduler configurations. Compare the nodes used.
name: bin-packing
description: MostAllocated against the default scoring, on 1,000 nodes

cluster:
  pools:
    - {name: node, nodes: 1000, resources: {cpu: 16, memory: 64Gi}}

templates:
  small:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: small}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 250m, memory: 1Gi}
  large:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: large}
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 2, memory: 8Gi}

workloads:
  - {template: small, weight: 9}
  - {template: large, weight: 1}

load:
  pods: 10000

scheduler:
  configs:
    default: {}
    packing:
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: KubeSchedulerConfiguration
      clientConnection: {qps: -1} # kube-scheduler keeps a configuration's limit, which is 50 if unset
      profiles:
        - pluginConfig:
            - name: NodeResourcesFit
              args:
                scoringStrategy:
                  type: MostAllocated
                  resources: [{name: cpu, weight: 1}, {name: memory, weight: 1}]

sweep:
  percentageOfNodesToScore: [0, 100]
