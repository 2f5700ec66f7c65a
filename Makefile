PYTHON ?= python3
WORKERS ?= 4
BIN := .venv/bin
# Python compiles what it imports, and must keep it. Compiling the rest too would take half of the time.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt

.PHONY: run test quick install check fix pins

run: .venv/.installed
	exec $(BIN)/botsa serve $(ARGS)

# More workers than cores, since the slow tests spend much of their time waiting.
test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder $(ARGS)

quick: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow" $(ARGS)

install: .venv/.installed

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fix: .venv/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Writes down the versions that are installed in .venv.
pins:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Botsa needs Python 3.11 or newer. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Botsa into .venv, which takes a minute or two."
	$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.installed
