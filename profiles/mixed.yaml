# Most plugins at once. Variants make each line under workloads into many, each
# with pods, selectors and an owner of its own.
name: mixed
description: A production-like blend of 500 workloads on a partly full cluster of 5,000 nodes

cluster:
  pools:
    - name: general
      nodes: 3300
      resources: {cpu: 16, memory: 64Gi}
      images: {"runtime:17": 400Mi}
    - name: highmem
      nodes: 900
      resources: {cpu: 16, memory: 128Gi}
      labels: {memory: high}
      volumeLimits: {disk.example.com: 25}
    - name: spot
      nodes: 600
      resources: {cpu: 32, memory: 64Gi}
      taints:
        - {key: spot, effect: PreferNoSchedule}
    - name: gpu
      nodes: 200
      resources: {cpu: 32, memory: 256Gi, example.com/gpu: 8}
      taints:
        - {key: gpu, effect: NoSchedule}
  placed:
    - {template: agent, perNode: 1}
    - {template: legacy, pods: 15000, pools: [general, highmem]}

objects:
  - {kind: PriorityClass, metadata: {name: serving}, value: 1000}
  - {kind: PriorityClass, metadata: {name: batch}, value: -10, preemptionPolicy: Never}
  - kind: PersistentVolume
    metadata: {name: assets}
    spec:
      capacity: {storage: 100Gi}
      accessModes: [ReadOnlyMany]
      csi: {driver: disk.example.com, volumeHandle: assets}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}
  - kind: PersistentVolumeClaim
    metadata: {name: assets, namespace: shop}
    spec:
      accessModes: [ReadOnlyMany]
      resources: {requests: {storage: 100Gi}}

templates:
  agent:
    kind: Pod
    metadata: {namespace: kube-system, labels: {app: agent}}
    spec:
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers:
        - {name: main, image: "agent:1", ports: [{containerPort: 9100, hostPort: 9100}], resources: {requests: {cpu: 100m, memory: 128Mi}}}
  legacy:
    kind: Pod
    metadata: {namespace: shop, labels: {app: legacy}}
    spec:
      containers:
        - {name: main, image: "legacy:1", resources: {requests: {cpu: 1, memory: 3Gi}}}
  web: # no rules of its own, so it gets the default spreading of a Deployment
    kind: Deployment
    metadata: {namespace: shop}
    spec:
      template:
        metadata: {labels: {app: web}}
        spec:
          priorityClassName: serving
          containers:
            - {name: main, image: "web:1", resources: {requests: {cpu: 250m, memory: 512Mi}}}
  api:
    kind: Deployment
    metadata: {namespace: shop}
    spec:
      template:
        metadata: {labels: {app: api}}
        spec:
          priorityClassName: serving
          topologySpreadConstraints:
            - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: api}}}
          initContainers:
            - {name: proxy, image: "proxy:1", restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
          containers:
            - {name: main, image: "runtime:17", resources: {requests: {cpu: 500m, memory: 1Gi}}}
  worker: # likes to be near a cache, and away from its own kind
    kind: Pod
    metadata: {namespace: shop, labels: {app: worker}}
    spec:
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 20
              podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: cache}}}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 80
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: worker}}}
      containers:
        - {name: main, image: "runtime:17", resources: {requests: {cpu: 750m, memory: 2Gi}}}
  cache:
    kind: Pod
    metadata: {namespace: shop, labels: {app: cache}}
    spec:
      nodeSelector: {memory: high}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}
      containers:
        - {name: main, image: "cache:1", resources: {requests: {cpu: 500m, memory: 8Gi}}}
  static:
    kind: Pod
    metadata: {namespace: shop, labels: {app: static}}
    spec:
      volumes: [{name: assets, persistentVolumeClaim: {claimName: assets, readOnly: true}}]
      containers:
        - {name: main, image: "web:1", resources: {requests: {cpu: 100m, memory: 256Mi}}}
  ingress:
    kind: Pod
    metadata: {namespace: edge, labels: {app: ingress}}
    spec:
      containers:
        - {name: main, image: "proxy:1", ports: [{containerPort: 443, hostPort: 443}], resources: {requests: {cpu: 1, memory: 512Mi}}}
  job:
    kind: Pod
    metadata: {namespace: data, labels: {app: job}}
    spec:
      priorityClassName: batch
      tolerations: [{key: spot, operator: Exists}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference: {matchExpressions: [{key: podstorm.io/pool, operator: In, values: [spot]}]}
      containers:
        - {name: main, image: "job:1", resources: {requests: {cpu: 2, memory: 2Gi}}}
  train:
    kind: Pod
    metadata: {namespace: data, labels: {app: train}}
    spec:
      tolerations: [{key: gpu, operator: Exists}]
      containers:
        - {name: main, image: "train:1", resources: {limits: {cpu: 3, memory: 16Gi, example.com/gpu: 1}}}

workloads:
  - {template: web, weight: 35, variants: 200}
  - {template: api, weight: 20, variants: 100}
  - {template: worker, weight: 15, variants: 60}
  - {template: job, weight: 17, variants: 80}
  - {template: cache, weight: 5, variants: 40}
  - {template: train, weight: 3, variants: 18}
  - {template: static, weight: 3}
  - {template: ingress, weight: 2}

load:
  pods: 30000
