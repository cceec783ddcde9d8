# Scores more nodes than the default does in the ci profile, which is 42%.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 100
