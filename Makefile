# The compose tests use the engine that DOCKER_HOST names. See docs/running.md.
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)
compose_test = go test ./internal/composetest -count=1 -v -timeout=30m -compose='$(COMPOSE)' -run

FUZZTIME ?= 1m
FUZZ ?= .

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

BENCH ?= Versus
ROUNDS ?= 3

.PHONY: build ci bench dist dist-test schema fuzz compose-test compose-cluster-test

build:
	go build -o bin/ ./cmd/...

ci:
	.ci/run

# Runs the benchmarks that match BENCH. With CI set, one that misses its peer fails instead of skipping. See docs/performance.md.
bench:
	CI=true go test -C internal/bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 3h -rounds '$(ROUNDS)'

# Leaves an archive for each of PLATFORMS in dist/. The packer is built as the commands are, so they share the build cache.
dist:
	CGO_ENABLED=0 go run -trimpath ./internal/dist --stamp '$(VERSION)' $(PLATFORMS)

# Runs every command's job from an archive, and after go install of the last commit. See docs/install.md.
dist-test:
	go test ./internal/dist -count=1 -v -timeout=30m -install -run '^TestInstall'

schema:
	schema=$$(go run ./cmd/loadgen schema) && printf '%s\n' "$$schema" > profiles/profile.schema.json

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
