PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PYTEST = $(BIN)/pytest --numprocesses 3 --dist worksteal $(PYTEST_FLAGS)

.PHONY: run test lint

run: .venv/run-ready
	$(BIN)/agq serve --port $(PORT)

test: .venv/dev-ready
	$(PYTEST)
	$(PYTEST) tests/app --database postgresql

lint: export AGQ_HOME = $(CURDIR)/.venv/lint-home
lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run-ready: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/dev-ready: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/run-ready
