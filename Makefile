PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/run-ready
	$(BIN)/nnviz $(ARGS)

test: lint
	$(BIN)/pytest

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The two variables pin OpenBLAS to an older, slower kernel where a machine sets them.
bench: .venv/dev-ready
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "nnviz needs Python 3.11 or later: try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/run-ready: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/dev-ready: .venv/run-ready
	$(BIN)/python -m pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@
