# Every change runs .ci/run. A tag such as v1.2.3 also makes a release.
# To have its image pushed, set the repository's variables REGISTRY, REGISTRY_USER and IMAGE
# (the full name, with no tag), and the secret REGISTRY_PASSWORD. Without them it is only built.
name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      # The upgrade tests build the last release from the history.
      - uses: actions/checkout@v5
        with: {persist-credentials: false, fetch-depth: 0}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26"}
      - uses: actions/setup-node@v5
        with: {node-version: 22, cache: npm}
      - name: Install the tools with the runner's conda
        run: |
          "$CONDA/bin/conda" create -q -y -p "$RUNNER_TEMP/tools" --override-channels -c conda-forge --file .ci/conda-packages
          echo "$RUNNER_TEMP/tools/bin" >>"$GITHUB_PATH"
          echo "GOLANGCI_LINT=$RUNNER_TEMP/tools/bin/golangci-lint" >>"$GITHUB_ENV"
      - name: Let Chromium set up its sandbox
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    env:
      COMPOSE_FILE: deploy/compose/compose.yaml
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: docker compose up --build --wait
      - name: See prices move
        run: timeout 60 docker compose exec -T gateway-1 oddspine watch --count 200
      - if: failure()
        run: docker compose logs

  tracker-images:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      matrix: {role: [bot, scrapper]}
    env:
      ROLE: ${{ matrix.role }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: docker build -f "deploy/tracker/$ROLE.Dockerfile" -t "linktracker-$ROLE" .
      - name: See it take its settings
        run: |
          docker run --rm -e LINKTRACKER_TOKEN=trial -e LINKTRACKER_DATABASE_URL=postgres://postgres \
            "linktracker-$ROLE" "$ROLE" --config /etc/linktracker/linktracker.yaml --check

  image:
    if: github.ref_type == 'tag'
    needs: [checks, compose]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: docker/setup-buildx-action@v3
      - if: vars.IMAGE != ''
        uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          file: deploy/Dockerfile
          platforms: linux/amd64,linux/arm64
          tags: ${{ vars.IMAGE || 'oddspine' }}:${{ github.ref_name }}
          push: ${{ vars.IMAGE != '' }}

  binaries:
    if: github.ref_type == 'tag'
    needs: [checks, compose]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", cache: false}
      - uses: actions/setup-node@v5
        with: {node-version: 22}
      - run: .ci/release "$GITHUB_REF_NAME" "$RUNNER_TEMP/release"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "$RUNNER_TEMP"/release/*
        env:
          GH_TOKEN: ${{ github.token }}
