# The compose tests use the engine that DOCKER_HOST names. See docs/compose.md.
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)
compose_test = go test ./internal/composetest -count=1 -v -timeout=30m -compose='$(COMPOSE)' -run

.PHONY: build ci compose-test compose-cluster-test

build:
	go build -o bin/ ./cmd/...

ci:
	.ci/run

compose-test:
	$(compose_test) '^TestUp'

compose-cluster-test:
	$(compose_test) '^TestCluster'
