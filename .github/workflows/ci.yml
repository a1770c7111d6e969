name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  simulated:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  # The repository's variable GPU_VENDORS lists those that have a runner, as in ["nvidia", "amd"].
  # A pull request's code does not run on them.
  gpu:
    if: github.event_name == 'push' && vars.GPU_VENDORS != ''
    strategy:
      fail-fast: false
      matrix:
        vendor: ${{ fromJSON(vars.GPU_VENDORS) }}
    runs-on: [self-hosted, linux, "${{ matrix.vendor }}"]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ./dev test-gpu "$VENDOR"
        env:
          VENDOR: ${{ matrix.vendor }}
