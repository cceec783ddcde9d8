apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      disabled: [{name: "*"}]
      enabled: [{name: DefaultBinder}, {name: NodeResourcesFit, weight: 7}, {name: PrioritySort}, {name: NodeName}]
    score:
      disabled: [{name: "*"}]
      enabled: [{name: ImageLocality, weight: 2}, {name: NodeResourcesFit}]
  pluginConfig:
  - name: NodeResourcesFit
    args: {scoringStrategy: {type: MostAllocated}}
