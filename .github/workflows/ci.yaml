name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        # The oldest that is supported, and the image's.
        node: [20, 24]
    container:
      # .ci/run fetches Debian's Chromium and Prometheus as root, and runs Argo CD in a network namespace of its own.
      image: node:${{ matrix.node }}-bookworm
      # Only the full run has pods. bubblewrap, which runs them, needs mounts, pivot_root and a /proc that Docker has not masked.
      options: >-
        --init
        ${{ (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' || github.ref_type == 'tag') &&
        '--cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined' || '' }}
    env:
      ARGOCD_VERSION: v3.5.1
      # Every night, on request, and for a release's tag.
      WAVES_FULL: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' || github.ref_type == 'tag' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # The upgrade tests build the last release.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Download Argo CD's release binary, CRDs and notifications catalogue
        if: env.WAVES_FULL == 'true'
        run: |
          mkdir -p "$RUNNER_TEMP/argocd/crds"
          cd "$RUNNER_TEMP/argocd"
          download() { curl --fail --silent --show-error --location --retry 3 --remote-name "$@"; }

          release="https://github.com/argoproj/argo-cd/releases/download/$ARGOCD_VERSION"
          download "$release/argocd-linux-amd64"
          download "$release/cli_checksums.txt"
          grep ' argocd-linux-amd64$' cli_checksums.txt | sha256sum --check --strict
          install argocd-linux-amd64 argocd

          source="https://raw.githubusercontent.com/argoproj/argo-cd/$ARGOCD_VERSION"
          download "$source/notifications_catalog/install.yaml"
          for kind in application applicationset appproject; do
            download --output-dir crds "$source/manifests/crds/$kind-crd.yaml"
          done

          {
            echo "ARGOCD_BIN=$PWD/argocd"
            echo "ARGOCD_CRDS=$PWD/crds"
            echo "ARGOCD_NOTIFICATIONS_CATALOG=$PWD/install.yaml"
          } >> "$GITHUB_ENV"
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: docker build --tag argocd-waves .
      - name: Run it as the backend and as the init container, under a user that it does not know
        run: |
          confined=(--rm --read-only --cap-drop ALL --network none --user 54321)
          docker run "${confined[@]}" argocd-waves serve --help

          install -d -m 777 "$RUNNER_TEMP/extension"
          docker run "${confined[@]}" --volume "$RUNNER_TEMP/extension:/extension" --entrypoint cp \
            argocd-waves /app/extension/extension-waves.js /extension/
          grep --quiet registerResourceExtension "$RUNNER_TEMP/extension/extension-waves.js"
