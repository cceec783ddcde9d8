# Each kind of caller, on a cluster that gains a node.
cluster:
  pools: [{name: a, nodes: 2}]
  placed:
    - {template: agent, perNode: 1}
    - {template: api, pods: 1}
objects:
  - {kind: Service, metadata: {name: api}, spec: {selector: {app: api}, ports: [{port: 80}], internalTrafficPolicy: Local}}
templates:
  agent: {kind: Pod, spec: &spec {containers: [{name: pause, image: pause}]}}
  api: {kind: Pod, metadata: {labels: {app: api}}, spec: *spec}
deployments: [{name: shop, template: agent, replicas: 4}]
workloads: [{name: batch, template: agent}]
load: {pods: 5, warmup: 2}
steps: [{at: 0s, do: join, pool: a, count: 1}]
traffic:
  calls: [{from: agent, to: api}, {from: shop, to: api}, {from: batch, to: api}]
