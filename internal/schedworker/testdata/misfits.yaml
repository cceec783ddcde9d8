apiVersion: v1
kind: Pod
metadata: {name: large}
spec:
  containers: [{name: c, image: a, resources: {requests: {cpu: "3"}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: urgent}
spec:
  priorityClassName: urgent
  containers: [{name: c, image: a, resources: {requests: {cpu: "3"}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: ingress}
spec:
  hostNetwork: true
  schedulingGates: [{name: example.com/quota}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
  containers: [{name: c, image: a, ports: [{containerPort: 80}], resources: {limits: {nvidia.com/gpu: 1}}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: archive}
spec: {storageClassName: zonal, volumeName: archive, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: reader}
spec:
  containers: [{name: c, image: a}]
  volumes: [{name: v, persistentVolumeClaim: {claimName: archive}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: scratch}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: c, image: a}]
      volumes:
      - name: v
        ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: batch}
spec:
  containers: [{name: c, image: a, resources: {requests: {cpu: "4"}}}]
