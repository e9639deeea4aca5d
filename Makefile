PYTHON ?= python3
CONFIG ?= quick
BIN := .venv/bin

.PHONY: test-integrations golden docs train test lint install

train: install
	$(BIN)/anachrony train $(CONFIG)

test: lint
	$(BIN)/anachrony compile
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2

# Each library gets its own environment, because their pins conflict with each other's and ours.
test-integrations: test-rllib test-tianshou test-torchrl install
	$(BIN)/pytest tests/adapters/test_open_spiel.py tests/adapters/test_parallel.py

test-%: .venvs/%/bin/anachrony
	OMP_NUM_THREADS=1 .venvs/$*/bin/pytest tests/integrations/test_$*.py

.PRECIOUS: .venvs/%/bin/anachrony
.venvs/%/bin/anachrony:
	$(PYTHON) -m venv .venvs/$*
	.venvs/$*/bin/pip install torch==2.13.0 pytest
	.venvs/$*/bin/pip install --editable '.[$*]'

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

install: $(BIN)/anachrony

# pip writes this script last, so an interrupted installation is taken up again.
$(BIN)/anachrony:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install torch==2.13.0 --constraint constraints.txt
	$(BIN)/pip install --editable '.[train,dev]' --constraint constraints.txt
