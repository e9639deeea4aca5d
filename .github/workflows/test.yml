name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # GitHub sets CI=true, so a test that would be skipped fails. This image has Chromium.
  everything:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make test
      - run: make test-wheel

  # The compiler, the releases' games and agents, and the wheel playing and training.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python .ci/check_wheel.py
      - run: python -m pip install --editable . pytest pytest-timeout --constraint constraints.txt
      - run: >-
          python -m pytest -rfEs
          tests/native tests/release/test_digests.py tests/release/test_frozen_agents.py

  integrations:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - name: Make room for four copies of torch
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test-integrations
