# One fault after another under a steady load. The report says how far the
# backlog grew in each, and how long it took to recover. See docs/running.md.
name: faults
description: A slow, a throttled and a silent API server, then a crash of each part, with the time to recover

cluster:
  pools:
    - name: node
      nodes: 500
      resources: {cpu: 4, memory: 32Gi}

templates:
  web:
    apiVersion: v1
    kind: Pod
    spec:
      containers:
        - name: pause
          image: pause:3.10
          resources:
            requests: {cpu: 100m, memory: 500Mi}

workloads:
  - template: web

load:
  duration: 32s
  warmup: 100

sweep:
  rate: 100 # low enough for kube-scheduler to catch up

faults:
  - {kind: latency, at: 2s, for: 2s, delay: 200ms, resources: [pods/binding]}
  - {kind: throttle, at: 6s, for: 1s, qps: 10}
  - {kind: stallWatches, at: 9s, for: 1s}
  - {kind: dropWatches, at: 12s, for: 500ms}
  - {kind: kill, role: scheduler, at: 15s, for: 500ms}
  - {kind: freeze, role: etcd, at: 22s, for: 1s}
  - {kind: kill, role: fakeapi, at: 25s, for: 500ms}
