name: sampling
description: kube-scheduler's speed against its placement quality, spreading and bin-packing, on an unevenly full cluster
seed: 1
repeats: 5
cluster:
  pools:
    - name: busy
      nodes: 2000
      resources:
        cpu: "16"
        memory: 64Gi
      maxPods: 110
      zones:
        - zone-a
        - zone-b
        - zone-c
    - name: steady
      nodes: 2000
      resources:
        cpu: "16"
        memory: 64Gi
      maxPods: 110
      zones:
        - zone-a
        - zone-b
        - zone-c
    - name: fresh
      nodes: 1000
      resources:
        cpu: "16"
        memory: 64Gi
      maxPods: 110
      zones:
        - zone-a
        - zone-b
        - zone-c
  placed:
    - template: anchor
      perNode: 1
      pools:
        - busy
    - template: resident
      pods: 2000
      pools:
        - busy
    - template: medium
      perNode: 1
      pools:
        - steady
    - template: resident
      pods: 2000
      pools:
        - steady
    - template: resident
      pods: 500
      pools:
        - fresh
templates:
  anchor:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests:
              cpu: "6"
              memory: 20Gi
    status: {}
  large:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests:
              cpu: "4"
              memory: 12Gi
    status: {}
  medium:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests:
              cpu: "1"
              memory: 6Gi
    status: {}
  resident:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests:
              cpu: "3"
              memory: 12Gi
    status: {}
  small:
    kind: Pod
    apiVersion: v1
    metadata:
      namespace: default
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
    status: {}
workloads:
  - template: small
    name: small
    weight: 6
    expect: bind
  - template: medium
    name: medium
    weight: 3
    expect: bind
  - template: large
    name: large
    weight: 1
    expect: bind
load:
  pods: 500
  warmup: 20
  arrival:
    shape: constant
  backlog: 2000
  timeout: 30s
scheduler:
  events: false
  configs:
    packing:
      kind: KubeSchedulerConfiguration
      apiVersion: kubescheduler.config.k8s.io/v1
      leaderElection:
        leaderElect: false
        leaseDuration: 0s
        renewDeadline: 0s
        retryPeriod: 0s
        resourceLock: ""
        resourceName: ""
        resourceNamespace: ""
      clientConnection:
        kubeconfig: ""
        acceptContentTypes: ""
        contentType: ""
        qps: -1
        burst: 0
      profiles:
        - pluginConfig:
            - name: NodeResourcesFit
              args:
                scoringStrategy:
                  type: MostAllocated
                  resources:
                    - name: cpu
                      weight: 1
                    - name: memory
                      weight: 1
    spreading:
      kind: KubeSchedulerConfiguration
      apiVersion: kubescheduler.config.k8s.io/v1
      leaderElection:
        leaderElect: null
        leaseDuration: 0s
        renewDeadline: 0s
        retryPeriod: 0s
        resourceLock: ""
        resourceName: ""
        resourceNamespace: ""
      clientConnection:
        kubeconfig: ""
        acceptContentTypes: ""
        contentType: ""
        qps: 0
        burst: 0
sweep:
  nodes:
    - 500
    - 2000
    - 5000
  percentageOfNodesToScore:
    - 0
    - 2
    - 65
    - 100
  rate:
    - max
  workers:
    - 1
  scheduler:
    - kube-scheduler
