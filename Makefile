# Each target does its own set-up, given Python 3.11 or later.
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test test-slow lint bundle test-bundle

run: $(VENV)/.run
	$(BIN)/assess $(ARGS)

PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

# The test processes fill the cores already, so more threads would only wait.
test: export OMP_NUM_THREADS = 1
test: $(VENV)/.test
	$(PYTEST) -m "not slow" $(ARGS)

# The journeys in Chromium, the wheel, the cluster, the simulations and the wide sweeps.
test-slow: $(VENV)/.test
	$(PYTEST) -m slow $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The zip for Windows, in dist/. It needs micromamba, and its test needs Wine and Chromium.
bundle: $(VENV)/.test
	$(BIN)/python -m bundle.build

test-bundle: bundle
	$(BIN)/python -m pytest bundle/test_under_wine.py $(ARGS)

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Assess needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12')"
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -r requirements.txt
	@echo done > $@

$(VENV)/.test: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e ".[test]"
	@echo done > $@
