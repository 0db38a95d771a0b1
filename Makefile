PYTHON ?= python3
BIN := .venv/bin
JAVASCRIPT := sample_bots/javascript
PYTEST := $(BIN)/pytest --numprocesses 3 --dist worksteal

.PHONY: run build test quick lint

run: build
	@$(BIN)/ninehole run

build: .venv/installed
	@$(BIN)/python sdk/compile_core.py sdk/ninehole server/ninehole_server

test: .venv/installed-test build $(if $(shell command -v npm),$(JAVASCRIPT)/node_modules/.installed)
	$(PYTEST)

quick: .venv/installed-test build
	$(PYTEST) -m 'not slow'

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/buf lint proto
	PYTHON=$(PYTHON) scripts/stubs --check

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Ninehole needs Python 3.11 or later. Name one: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[build]'
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*,build,cluster,notebook,rl]'
	@touch $@ .venv/installed

$(JAVASCRIPT)/node_modules/.installed: $(JAVASCRIPT)/package.json
	cd $(JAVASCRIPT) && npm install --loglevel error --no-audit --no-fund --no-package-lock --ignore-scripts
	@touch $@
