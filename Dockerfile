# One image for every container of docker-compose.yml. See docs/running.md.
ARG GO_IMAGE=golang:1.26
# To test a kube-scheduler, this is its image.
ARG BASE_IMAGE=scratch

FROM ${GO_IMAGE} AS build
ENV CGO_ENABLED=0
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# The versions that a local run embeds, so that the figures compare.
RUN go build -o /out/podstorm/bin/etcd go.etcd.io/etcd/server/v3 \
 && go build -o /out/podstorm/bin/nats-server github.com/nats-io/nats-server/v2
COPY . .
# What --version and results report. The build sees no git history.
ARG VERSION=devel
RUN go build -ldflags "-X github.com/podstorm/podstorm/internal/cli.version=${VERSION}" -o /out/podstorm/bin/ ./cmd/loadgen ./internal/entrypoint \
 && cp internal/entrypoint/nats-cluster.conf /out/podstorm/ \
 && chmod -R a+rX /out \
 && mkdir -m 1777 /out/tmp /out/data

FROM ${BASE_IMAGE}
COPY --from=build /out/ /
ENV PATH=/podstorm/bin:/usr/local/bin:/usr/bin:/bin
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["entrypoint"]
CMD ["loadgen", "--help"]
