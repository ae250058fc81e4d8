PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo test test-all lint benchmarks

demo: .venv/.product
	test -e demo-base/base.json || $(BIN)/kmgraph --base demo-base load-example
	$(BIN)/kmgraph --base demo-base serve --port $(PORT)

test: .venv/.tools
	$(BIN)/pytest --numprocesses auto --dist worksteal

test-all: .venv/.tools
	$(BIN)/pytest --numprocesses auto --dist worksteal -m ''

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.tools
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[benchmarks]'
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.product
