apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 30
profiles:
- plugins:
    multiPoint:
      enabled:
      - {name: NodeAffinity, weight: 4}
      - {name: InterPodAffinity}
      disabled:
      - name: NodeAffinity
      - name: VolumeZone
    filter:
      enabled: [{name: NodePorts}, {name: PodTopologySpread}, {name: NodeResourcesFit}]
      disabled: [{name: NodePorts}]
    score:
      enabled: [{name: ImageLocality, weight: 5}, {name: TaintToleration}]
      disabled: [{name: NodeResourcesBalancedAllocation}]
  pluginConfig:
  - name: NodeResourcesFit
    args:
      ignoredResourceGroups: [example.com]
      scoringStrategy:
        type: RequestedToCapacityRatio
        resources:
        - name: cpu
        - name: nvidia.com/gpu
          weight: 5
        requestedToCapacityRatio:
          shape:
          - {utilization: 0, score: 0}
          - {utilization: 100, score: 10}
  - name: DefaultPreemption
    args:
      minCandidateNodesAbsolute: 0
  - name: InterPodAffinity
    args:
      ignorePreferredTermsOfExistingPods: true
