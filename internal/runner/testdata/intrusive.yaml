# As written, all of this would reach into a cluster's own work.
cluster:
  pools:
    - {name: node, nodes: 4, resources: {cpu: 4, memory: 32Gi}}
  placed:
    - {template: filler, perNode: 1}
objects:
  - {kind: PriorityClass, metadata: {name: everyday}, value: 10, globalDefault: true}
  - {kind: PriorityClass, metadata: {name: high}, value: 1000}
  - kind: StorageClass
    metadata: {name: disks, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
    provisioner: kubernetes.io/no-provisioner
  - {kind: PodDisruptionBudget, metadata: {name: all}, spec: {maxUnavailable: 100%, selector: {}}}
  - {kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}
templates:
  filler:
    kind: Pod
    spec:
      containers: [{name: main, image: pause, resources: {requests: {cpu: 3}}}]
  web:
    kind: Deployment
    spec:
      template:
        metadata: {labels: {app: web}}
        spec:
          priorityClassName: high
          tolerations: [{operator: Exists}]
          containers: [{name: main, image: pause, resources: {requests: {cpu: 2}}}]
workloads:
  - {template: web, expect: wait}
load:
  pods: 10
