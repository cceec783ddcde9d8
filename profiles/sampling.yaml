# The study in docs/answers.md: what sampling buys and costs kube-scheduler, which
# must be on PATH. Afterwards, run report recommend on the result.
name: sampling
description: kube-scheduler's speed against its placement quality, spreading and bin-packing, on an unevenly full cluster
repeats: 5

cluster:
  pools:
    - {name: busy, nodes: 2000, resources: &general {cpu: 16, memory: 64Gi}}
    - {name: steady, nodes: 2000, resources: *general}
    - {name: fresh, nodes: 1000, resources: *general}
  # Scattered at random, so nodes differ within a pool too. Few and large, so that a cell starts quickly.
  placed:
    - {template: anchor, perNode: 1, pools: [busy]}
    - {template: resident, pods: 2000, pools: [busy]} # with the anchors, 56% of its CPU
    - {template: medium, perNode: 1, pools: [steady]}
    - {template: resident, pods: 2000, pools: [steady]} # 25%
    - {template: resident, pods: 500, pools: [fresh]} # 9%

templates:
  resident:
    kind: Pod
    spec:
      containers:
        - &pause
          name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 3, memory: 12Gi}
  anchor:
    kind: Pod
    spec:
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 6, memory: 20Gi}
  small:
    kind: Pod
    spec:
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 250m, memory: 512Mi}
  medium:
    kind: Pod
    spec:
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 1, memory: 6Gi}
  large:
    kind: Pod
    spec:
      containers:
        - <<: *pause
          resources:
            requests: {cpu: 4, memory: 12Gi}

workloads:
  - {template: small, weight: 6}
  - {template: medium, weight: 3}
  - {template: large, weight: 1}

load:
  pods: 500
  warmup: 20

scheduler:
  configs:
    spreading: {} # the defaults, with the client limit lifted
    packing:
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: KubeSchedulerConfiguration
      clientConnection: {qps: -1}
      leaderElection: {leaderElect: false}
      profiles:
        - pluginConfig:
            - name: NodeResourcesFit
              args:
                scoringStrategy:
                  type: MostAllocated
                  resources: [{name: cpu, weight: 1}, {name: memory, weight: 1}]

sweep:
  scheduler: kube-scheduler
  nodes: [500, 2000, 5000]
  # The default, 0, is 46%, 34% and 10% at these sizes, and 2 seeks the least there is: 100 nodes.
  percentageOfNodesToScore: [0, 2, 65, 100]
  # A fixed rate that 100% of 5,000 nodes keeps up with would triple the time.
  rate: max
