PYTHON ?= python3
CONFIG ?= quick
BIN := .venv/bin

.PHONY: golden docs train test lint install

train: install
	$(BIN)/anachrony train $(CONFIG)

test: lint
	$(BIN)/anachrony compile
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2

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
