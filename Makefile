PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
UV = build/uv/bin/uv
BENCH = PYTHONPATH=tests build/bench/bin/python tests/bench

.PHONY: demo test test-lowest test-windows lint docs conformance agents bench

demo: $(VENV)/.installed
	@$(BIN)/policy-check examples/library --policy gsd.yaml

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto

# The same tests, with the lowest version of each library that pyproject.toml allows.
test-lowest: build/lowest/.installed
	PYTHONDONTWRITEBYTECODE= build/lowest/bin/pytest -q -n auto

build/lowest/.installed: pyproject.toml | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --resolution lowest-direct --editable '.[test,panel,mcp]'
	@touch $@

# The same tests on Windows Python, under Wine. tests/windows/set-up.sh names what it needs.
test-windows: build/windows/python
	$< -m pytest -q -n auto -rfEs

build/windows/python: pyproject.toml $(wildcard tests/windows/*) | $(UV)
	tests/windows/set-up.sh $(@D) $(UV)

$(UV):
	$(PYTHON) -m venv build/uv
	build/uv/bin/pip install -q --disable-pip-version-check uv

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

docs: $(VENV)/.installed
	for policy in gsd dsh-sessions dsh-workspaces dsh-plugins task-plan; do \
	    $(BIN)/policy-check rules --policy $$policy --format markdown > docs/rules/$$policy.md || exit; \
	done
	$(BIN)/policy-check rules --policy gsd --vocabulary --format markdown > docs/rules/gsd-vocabulary.md

# SUITES is a folder of outside test cases with their runner, which the repository does not ship.
conformance: $(VENV)/.installed
	for suite in gsd gsd-reports gsd-trees gsd-repair gsd-trees-repair \
	        sessions sessions-repair dsh-reports workspaces task-plan; do \
	    $(BIN)/python $(SUITES)/tools/conformance.py $$suite --command $(abspath $(BIN))/policy-check || exit; \
	done

# Needs Linux, root, Node 20 or later, iproute2 and bubblewrap. Each agent gets a scripted model, and no network.
agents: $(VENV)/.installed-test build/agents/.installed
	REAL_AGENTS=$(abspath build/agents) SUITES=$(abspath $(SUITES)) $(BIN)/pytest -q -rs tests/real_agents

build/agents/.installed: | $(VENV)/.installed
	npm install --silent --ignore-scripts --prefix $(@D) \
	    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
	$(BIN)/pip install -q --disable-pip-version-check --no-deps --upgrade --target $(@D)/dsh \
	    deepseek-harness-runtime-bin==0.1.5rc1
	@touch $@

# Needs Node 24 and opa on PATH. It measures a built wheel, since an editable install starts more slowly.
# Some benchmarks build their inputs with the tests' helpers, which import pytest.
bench: build/peers
	$(PYTHON) -m venv build/bench
	build/bench/bin/pip install -q --disable-pip-version-check . pytest
ifdef SUITES
	for script in planning_trees plan_agreement planning_verdicts; do \
	    $(BENCH)/$$script.py $(SUITES)/corpus/gsd build/peers || exit; \
	done
	$(BENCH)/session_stores.py $(SUITES)/tools/make_session_store.py
endif
	for script in agent_logs fleet one_rule large_plan many_repairs digest_memory large_ledger refusals; do $(BENCH)/$$script.py || exit; done

build/peers:
	npm install --silent --ignore-scripts --prefix $@ @opengsd/gsd-core@1.14.0 get-shit-done-cc@1.42.3

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --disable-pip-version-check -e .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install -q --disable-pip-version-check -e '.[$*,panel,mcp]'
	@touch $@
