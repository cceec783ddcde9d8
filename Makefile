# The compose tests use the engine that DOCKER_HOST names. See docs/compose.md.
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)
compose_test = go test ./internal/composetest -count=1 -v -timeout=30m -compose='$(COMPOSE)' -run

FUZZTIME ?= 1m
FUZZ ?= .

.PHONY: build ci fuzz compose-test compose-cluster-test

build:
	go build -o bin/ ./cmd/...

ci:
	.ci/run

# Runs each fuzz target whose name matches FUZZ for FUZZTIME. Go fuzzes only one at a time.
fuzz:
	@grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sed 's|/[^/]*:func | |' | sort | { \
		failed=; \
		while read -r package target; do \
			echo "$$target" | grep -Eq '$(FUZZ)' || continue; \
			echo "== $$package $$target"; \
			go test "$$package" -run '^$$' -fuzz "^$$target\$$" -fuzztime '$(FUZZTIME)' -fuzzminimizetime 5s </dev/null || failed="$$failed $$package:$$target"; \
		done; \
		[ -z "$$failed" ] || { echo "failed:$$failed"; exit 1; }; \
	}

compose-test:
	$(compose_test) '^TestUp'

compose-cluster-test:
	$(compose_test) '^TestCluster'
