name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    # tests/run installs Debian's chromium and firefox-esr. Ubuntu has a snap for one, and lacks the other.
    container:
      image: python:3.13-trixie
      # One test shuts Claude Code off from the network, which takes a namespace. --init reaps ended processes.
      options: --init --shm-size 1g --security-opt seccomp=unconfined --security-opt apparmor=unconfined --cap-add SYS_ADMIN
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/cache@v4
        with:
          path: ~/.cache/vocal/models
          key: models-linux-${{ hashFiles('data/tables/models.json', 'scripts/vocal/providers/**') }}
      # The checkout belongs to another user than the container's.
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: tests/run

  # Apple Silicon. The real `say`, mlx-whisper and Parakeet run, and tests that need a sound device skip.
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      # A socket's path has at most 104 bytes, and the usual temporary folder takes over half of them.
      TMPDIR: /tmp
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ~/Library/Caches/vocal/models
          key: models-macos-${{ hashFiles('data/tables/models.json', 'scripts/vocal/providers/**') }}
      - run: tests/run
