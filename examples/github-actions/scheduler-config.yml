# Copy this to .github/workflows/ in the repository that holds your KubeSchedulerConfiguration.
# It runs the old and the new configuration in turns on one runner, and passes only if it can
# rule out a slowdown of the tolerance.
name: Scheduler configuration

on:
  pull_request:
    paths: [scheduler-config.yaml]

permissions:
  contents: read

env:
  CONFIG: scheduler-config.yaml # also under paths, above
  KUBERNETES: v1.34.3 # the release that your cluster runs
  PODSTORM: latest # pin a tag or a commit

defaults:
  run:
    shell: bash

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit, and the base as its first parent
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false

      # Installed, since go run would turn exit codes 3 and 4 into 1.
      - name: Install Podstorm
        run: go install "github.com/podstorm/podstorm/cmd/...@$PODSTORM"

      - name: Install kube-scheduler
        working-directory: ${{ runner.temp }}
        run: |
          url=https://dl.k8s.io/release/$KUBERNETES/bin/linux/amd64/kube-scheduler
          curl --fail --silent --show-error --location --retry 3 --remote-name-all "$url" "$url.sha256"
          echo "$(cat kube-scheduler.sha256)  kube-scheduler" | sha256sum --check
          install kube-scheduler "$(go env GOPATH)/bin"

      # Exit code 3 is a regression, and 4 is inconclusive. Either fails the job.
      # CPU per pod shows the changes that the client limit, 50 a second by default, hides from the rate.
      # The pods of ci go to the profile default-scheduler. For another, start from: loadgen check ci --resolved
      - name: Compare
        run: |
          base=default # for the pull request that adds the file
          if git show "HEAD^:$CONFIG" > "$RUNNER_TEMP/base.yaml"; then
            base=$RUNNER_TEMP/base.yaml
          fi
          loadgen compare ci --scheduler kube-scheduler --pods 200 \
            --base-config "$base" --new-config "$CONFIG" \
            --figure podsPerSecond,schedulerCpuPerPod --tolerance 10% --budget 15m --out podstorm-result

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('podstorm-result/run.json') != '' }}
        run: report export podstorm-result --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('podstorm-result/run.json') != '' }}
        with:
          name: podstorm-result
          path: podstorm-result
