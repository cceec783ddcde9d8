# Every action on pods and objects, on a cluster without kubelets.
cluster:
  pools:
    - {name: node, nodes: 6}
    - {name: late, nodes: 0}
templates:
  web:
    kind: Pod
    spec: {containers: [{name: main, image: pause, resources: {requests: {cpu: 10m}}}]}
  numbered:
    kind: Pod
    metadata: {labels: {slot: "s{index}"}}
    spec: {containers: [{name: main, image: pause}]}
  gated:
    kind: Pod
    spec: {schedulingGates: [{name: example.com/hold}], containers: [{name: main, image: pause}]}
  huge:
    kind: Pod
    spec: {containers: [{name: main, image: pause, resources: {requests: {cpu: 99}}}]}
workloads: [{template: web}]
load: {pods: 20}
deployments: [{name: shop, template: web, replicas: 6}]
prepare:
  - {do: join, pool: late, count: 2}
  - {do: create, objects: [{kind: Namespace, metadata: {name: one}}, {kind: Node, metadata: {name: bare}}]}
  - {do: createPods, template: numbered, count: 30, namespaces: [one, two], until: created, background: true}
  - {do: createPods, template: huge, count: 2, until: attempted}
  - {do: createPods, template: gated, count: 3, until: created}
  - {do: createPods, template: web, count: 10, namespaces: [held], finalizers: [example.com/keep], until: created}
  - {do: deletePods, namespace: held}
  - {do: barrier, namespaces: [one, two, held]}
  - {do: deletePods, namespace: two, perSecond: 0.01, background: true}
  - do: cycle
    every: 10ms
    keep: 2
    objects:
      - {kind: Node, metadata: {name: flicker}}
      - {kind: Service, metadata: {name: flicker}, spec: {ports: [{port: 80}]}}
      - {kind: Pod, metadata: {namespace: churn}, spec: {containers: [{name: main, image: pause}]}}
steps:
  - {at: 0s, do: scale, deployment: shop, replicas: 2}
  - {at: 0s, do: sleep, for: 200ms}
