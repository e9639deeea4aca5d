PYTHON ?= python3
CONFIG ?= self-play
BIN := .venv/bin
LIBRARIES := rllib tianshou torchrl
REQUIREMENTS := pyproject.toml constraints.txt
pinned = $(shell grep '^$(1)==' constraints.txt)

.PHONY: train test test-core test-wheel test-integrations $(LIBRARIES:%=test-%)
.PHONY: lint golden docs peers install

train: install
	$(BIN)/anachrony train $(CONFIG)

test: lint
	$(BIN)/anachrony compile
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 -rfEs

# What depends on the version of Python, without torch: make test-core PYTHON=python3.14
test-core: CORE = .venvs/$(shell $(PYTHON) -c 'import sys; print(sys.implementation.cache_tag)')
test-core:
	$(PYTHON) -m venv $(CORE)
	$(CORE)/bin/pip install --quiet --editable . pytest pytest-timeout --constraint constraints.txt
	$(CORE)/bin/pytest tests/native tests/release/test_digests.py tests/release/test_frozen_agents.py

test-wheel:
	$(PYTHON) .ci/check_wheel.py

# Each library gets its own environment, because their pins conflict with each other's and ours.
test-integrations: $(LIBRARIES:%=test-%) install
	$(BIN)/pytest tests/adapters/test_open_spiel.py tests/adapters/test_parallel.py

$(LIBRARIES:%=test-%): test-%: .venvs/%/installed
	OMP_NUM_THREADS=1 .venvs/$*/bin/pytest tests/integrations/test_$*.py

# benchmarks/local_cluster.py keeps Ray on loopback by patching the internals of this release.
.venvs/rllib/installed: PINS = $(call pinned,ray)

$(LIBRARIES:%=.venvs/%/installed): .venvs/%/installed: $(REQUIREMENTS)
	$(PYTHON) -m venv .venvs/$*
	.venvs/$*/bin/pip install --editable '.[$*]' $(call pinned,torch) $(PINS) pytest pytest-timeout
	touch $@

peers: install .venvs/peers/installed
	$(BIN)/python -m benchmarks.peers

.venvs/peers/installed:
	$(PYTHON) -m venv .venvs/peers
	.venvs/peers/bin/pip install envpool==1.2.5 pgx==2.6.0 jax==0.10.2
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

golden: install
	$(BIN)/python -m tests.golden.playthroughs

docs: install
	$(BIN)/python -m docs.make_encoding
	$(BIN)/python -m docs.make_picture
	$(BIN)/python -m docs.make_notebook
	$(BIN)/sphinx-build --fail-on-warning --fresh-env --quiet --conf-dir docs . build/manual
	@echo build/manual/index.html

install: .venv/installed

# The mark is made last, so an interrupted installation is taken up again.
.venv/installed: $(REQUIREMENTS)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[train,dev]' --constraint constraints.txt
	touch $@
