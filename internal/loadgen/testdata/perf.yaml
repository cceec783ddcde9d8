- name: Churn
  workloadTemplate:
    - {opcode: createNodes, countParam: $nodes}
    - {opcode: createNamespaces, prefix: team, count: 2}
    - {opcode: createPods, count: 20, namespace: team-0}
    - {opcode: deletePods, namespace: team-0, deletePodsPerSecond: 5, skipWaitToCompletion: true}
    - {opcode: createPods, count: 50, namespace: team-1, collectMetrics: true}
  workloads:
    - {name: small, params: {nodes: 10}}
