PYTHON ?= python3
BIN := .venv/bin
JAVASCRIPT := sample_bots/javascript
PYTEST := $(BIN)/pytest --numprocesses 4 --dist worksteal

# The tests that a difference between the compiled core and its source would fail.
CORE_TESTS := tests/rules tests/test_fuzzed_input.py tests/sdk/test_simulation.py \
	tests/sdk/test_rl.py tests/sdk/test_vector_env.py tests/sdk/test_rewards_without_luck.py \
	tests/sdk/test_text_requests.py tests/server/test_referee.py \
	tests/promises/test_releases.py::test_its_tournament_file_and_bots_play_the_same_matches

.PHONY: run build test test-source quick lint

run: build
	@$(BIN)/ninehole run

build: .venv/installed
	@$(BIN)/python sdk/compile_core.py sdk/ninehole server/ninehole_server sample_bots

test: .venv/installed-test build $(if $(shell command -v npm),$(JAVASCRIPT)/node_modules/.installed)
	$(PYTEST)

test-source: .venv/installed-test
	_NINEHOLE_SOURCE=1 $(PYTEST) $(CORE_TESTS)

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
