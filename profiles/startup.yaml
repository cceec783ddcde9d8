# The cluster holds 1,600 of these pods, and is offered 4,000: they fit because
# they end. Every node has the cached image. It pulls the cold one when its
# first such pod arrives, which takes 2 s, and ImageLocality then favours it.
name: startup
description: Short-lived pods with cold and cached images, on a cluster too small to hold them all at once

cluster:
  pools:
    - name: node
      nodes: 100
      resources: {cpu: 4, memory: 32Gi}
      images: {"cached:1.0": 400Mi}

kubelets:
  pullRate: 200Mi
  imageSize: 400Mi
  startTime: 100ms

templates:
  cached:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: cached}
    spec:
      restartPolicy: Never
      containers:
        - name: task
          image: cached:1.0
          resources:
            requests: {cpu: 250m, memory: 256Mi}
  cold:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: cold}
    spec:
      restartPolicy: Never
      containers:
        - name: task
          image: cold:1.0
          resources:
            requests: {cpu: 250m, memory: 256Mi}

workloads:
  - {template: cached, weight: 3, lifetime: 500ms..1500ms}
  - {template: cold, weight: 1, lifetime: exp(1s), failShare: 0.05}

load:
  duration: 8s
  arrival: {shape: poisson}

sweep:
  rate: 500
