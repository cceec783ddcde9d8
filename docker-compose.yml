# A benchmark across containers. docs/running.md lists the settings.
#   docker compose up --build --exit-code-from loadgen
#   docker compose run --rm loadgen-cluster        with three-member etcd and NATS
name: podstorm

x-container: &container
  image: ${COMPOSE_PROJECT_NAME}-image
  pull_policy: never
  entrypoint: [entrypoint, &identity --identity=/run/podstorm/identity, &hosts "--identity-hosts=etcd,etcd-1,etcd-2,etcd-3,nats,nats-1,nats-2,nats-3"]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: [&identity-volume "identity:/run/podstorm"]

# Every container runs one image. NATS builds it, because the others depend on NATS and `run` starts those first.
x-builder: &builder
  pull_policy: build
  build:
    context: .
    args:
      GO_IMAGE: ${PODSTORM_GO_IMAGE:-golang:1.26}
      VERSION: ${PODSTORM_IMAGE_VERSION:-devel}
      BASE_IMAGE: ${PODSTORM_SCHEDULER_IMAGE:-scratch}

x-health: &health {interval: 2s, timeout: 10s, retries: 30}

x-store: &store
  <<: *container
  entrypoint: [entrypoint, *identity, *hosts, --clear=/data, &meter "--meter=:9092"]
  attach: false

x-etcd-settings: &etcd-settings
  ETCD_DATA_DIR: /data/etcd
  ETCD_LISTEN_CLIENT_URLS: https://0.0.0.0:2379
  ETCD_LISTEN_METRICS_URLS: http://0.0.0.0:2381
  ETCD_CLIENT_CERT_AUTH: "true"
  ETCD_TRUSTED_CA_FILE: &cert /run/podstorm/identity/cert.pem
  ETCD_CERT_FILE: *cert
  ETCD_KEY_FILE: &key /run/podstorm/identity/key.pem
  # As in a local run.
  ETCD_ENABLE_GRPC_GATEWAY: "false"
  ETCD_QUOTA_BACKEND_BYTES: "8589934592"
  ETCD_AUTO_COMPACTION_RETENTION: 1m

x-etcd: &etcd
  <<: *store
  cpus: ${PODSTORM_ETCD_CPUS:-0}
  healthcheck: {<<: *health, test: [CMD, loadgen, health, "http://127.0.0.1:2381/readyz"]}

x-etcd-member: &etcd-member
  <<: *etcd
  profiles: [cluster]
  environment:
    <<: *etcd-settings
    ETCD_INITIAL_CLUSTER: etcd-1=https://etcd-1:2380,etcd-2=https://etcd-2:2380,etcd-3=https://etcd-3:2380
    ETCD_LISTEN_PEER_URLS: https://0.0.0.0:2380
    ETCD_PEER_CLIENT_CERT_AUTH: "true"
    ETCD_PEER_TRUSTED_CA_FILE: *cert
    ETCD_PEER_CERT_FILE: *cert
    ETCD_PEER_KEY_FILE: *key
    # Members share one certificate, so its names say nothing about a peer's address.
    ETCD_PEER_SKIP_CLIENT_SAN_VERIFICATION: "true"
    # Each raft entry is a whole batch, and stays in memory.
    ETCD_SNAPSHOT_CATCHUP_ENTRIES: "500"

x-nats: &nats
  <<: *store
  entrypoint: [entrypoint, *identity, *hosts, --clear=/data, *meter,
    nats-server, --jetstream, --store_dir=/data/nats, --http_port=8222,
    --tlsverify, --tlscacert, *cert, --tlscert, *cert, --tlskey, *key]
  cpus: ${PODSTORM_NATS_CPUS:-0}
  healthcheck: {<<: *health, test: [CMD, loadgen, health, "http://127.0.0.1:8222/healthz"]}

x-nats-member: &nats-member
  <<: *nats
  profiles: [cluster]

x-role-settings: &role-settings
  PODSTORM_NATS_CA: *cert
  PODSTORM_NATS_CERT: *cert
  PODSTORM_NATS_KEY: *key
  PODSTORM_METRICS_LISTEN: :9090
  PODSTORM_ROLE_METRICS_LISTEN: :9091
  PODSTORM_PPROF:

x-one-nats: &one-nats
  <<: *role-settings
  PODSTORM_NATS: tls://nats:4222

x-three-nats: &three-nats
  <<: *role-settings
  PODSTORM_NATS: tls://nats-1:4222,tls://nats-2:4222,tls://nats-3:4222

x-healthy: &healthy {condition: service_healthy}

x-agent: &agent
  <<: *container
  environment: *one-nats
  depends_on: {nats: *healthy}
  healthcheck: {<<: *health, test: [CMD, loadgen, health, "http://127.0.0.1:9090/readyz"]}

x-cluster-agent: &cluster-agent
  profiles: [cluster]
  environment: *three-nats
  depends_on: {nats-1: *healthy, nats-2: *healthy, nats-3: *healthy}

x-run-settings: &run-settings
  PODSTORM_ETCD_CA: *cert
  PODSTORM_ETCD_CERT: *cert
  PODSTORM_ETCD_KEY: *key
  PODSTORM_AGENTS: generator,scheduler,fakeapi
  PODSTORM_GENERATORS: ${PODSTORM_GENERATORS:-2}
  PODSTORM_SCHEDULER: ${PODSTORM_SCHEDULER_IMAGE:+kube-scheduler}
  # These pass through to the flags of loadgen run.
  PODSTORM_AGENT_WAIT:
  PODSTORM_BEST_OF:
  PODSTORM_CHECK:
  PODSTORM_CONFIG:
  PODSTORM_EVENTS:
  PODSTORM_FULLNESS:
  PODSTORM_KUBELETS:
  PODSTORM_NODES:
  PODSTORM_OUT:
  PODSTORM_PERCENTAGE:
  PODSTORM_PODS:
  PODSTORM_RATE:
  PODSTORM_REPEATS:
  PODSTORM_SEED:
  PODSTORM_SHARING:
  PODSTORM_STALENESS:
  PODSTORM_WORKERS:

services:
  etcd:
    <<: *etcd
    command: [etcd, "--advertise-client-urls=https://etcd:2379", --snapshot-catchup-entries=1]
    environment: *etcd-settings
    volumes: [*identity-volume, "etcd:/data"]

  nats:
    <<: [*builder, *nats]
    command: [--name=nats]
    volumes: [*identity-volume, "nats:/data"]

  fakeapi: &fakeapi
    <<: *agent
    command: [loadgen, agent, --role=fakeapi, "--listen=:6443", --advertise=fakeapi]
    cpus: ${PODSTORM_FAKEAPI_CPUS:-0}

  worker: &worker
    <<: *agent
    command: [loadgen, agent, --role=scheduler,
      "--scheduler-binary=${PODSTORM_SCHEDULER_IMAGE:+${PODSTORM_SCHEDULER_PATH:-/usr/local/bin/kube-scheduler}}"]
    scale: ${PODSTORM_WORKER_REPLICAS:-${PODSTORM_WORKERS:-1}}
    cpus: ${PODSTORM_WORKER_CPUS:-0}

  generator: &generator
    <<: *agent
    command: [loadgen, agent, --role=generator]
    scale: ${PODSTORM_GENERATORS:-2}
    cpus: ${PODSTORM_GENERATOR_CPUS:-0}

  loadgen: &loadgen
    <<: *container
    # Root only until the entrypoint has found out who owns the results. Init needs KILL to pass signals on to that user.
    user: ${PODSTORM_USER:-0:0}
    cap_add: [SETUID, SETGID, KILL]
    entrypoint: [entrypoint, *identity, *hosts, --as-owner-of=results]
    command: [loadgen, run, "${PODSTORM_PROFILE:-quick}"]
    environment:
      <<: [*run-settings, *one-nats]
      PODSTORM_ETCD: https://etcd:2379
      PODSTORM_METERS: etcd:9092,nats:9092
    cpus: ${PODSTORM_LOADGEN_CPUS:-0}
    stop_grace_period: 1m
    volumes:
      - *identity-volume
      - {type: bind, source: "${PODSTORM_RESULTS_DIR:-./results}", target: /work/results, bind: {create_host_path: false}}
      - {type: bind, source: "${PODSTORM_PROFILES_DIR:-./profiles}", target: /work/profiles, read_only: true, bind: {create_host_path: false}}
    depends_on: {etcd: *healthy, fakeapi: *healthy, worker: *healthy, generator: *healthy}

  etcd-1:
    <<: *etcd-member
    command: [etcd, --name=etcd-1, "--advertise-client-urls=https://etcd-1:2379", "--initial-advertise-peer-urls=https://etcd-1:2380"]
    volumes: [*identity-volume, "etcd-1:/data"]
  etcd-2:
    <<: *etcd-member
    command: [etcd, --name=etcd-2, "--advertise-client-urls=https://etcd-2:2379", "--initial-advertise-peer-urls=https://etcd-2:2380"]
    volumes: [*identity-volume, "etcd-2:/data"]
  etcd-3:
    <<: *etcd-member
    command: [etcd, --name=etcd-3, "--advertise-client-urls=https://etcd-3:2379", "--initial-advertise-peer-urls=https://etcd-3:2380"]
    volumes: [*identity-volume, "etcd-3:/data"]

  nats-1:
    <<: [*builder, *nats-member]
    command: [--name=nats-1, --config=/podstorm/nats-cluster.conf]
    volumes: [*identity-volume, "nats-1:/data"]
  nats-2:
    <<: *nats-member
    command: [--name=nats-2, --config=/podstorm/nats-cluster.conf]
    volumes: [*identity-volume, "nats-2:/data"]
  nats-3:
    <<: *nats-member
    command: [--name=nats-3, --config=/podstorm/nats-cluster.conf]
    volumes: [*identity-volume, "nats-3:/data"]

  fakeapi-cluster:
    <<: [*cluster-agent, *fakeapi]
    command: [loadgen, agent, --role=fakeapi, "--listen=:6443", --advertise=fakeapi-cluster]
  worker-cluster:
    <<: [*cluster-agent, *worker]
  generator-cluster:
    <<: [*cluster-agent, *generator]

  loadgen-cluster:
    <<: *loadgen
    profiles: [cluster]
    environment:
      <<: [*run-settings, *three-nats]
      PODSTORM_ETCD: https://etcd-1:2379,https://etcd-2:2379,https://etcd-3:2379
      PODSTORM_METERS: etcd-1:9092,etcd-2:9092,etcd-3:9092,nats-1:9092,nats-2:9092,nats-3:9092
    depends_on:
      {etcd-1: *healthy, etcd-2: *healthy, etcd-3: *healthy, fakeapi-cluster: *healthy, worker-cluster: *healthy, generator-cluster: *healthy}

networks:
  default: {internal: true}

volumes:
  # In memory, and gone when the last container stops.
  identity:
    driver_opts: {type: tmpfs, device: tmpfs, o: "size=1m,mode=1777"}
  etcd:
  etcd-1:
  etcd-2:
  etcd-3:
  nats:
  nats-1:
  nats-2:
  nats-3:
