PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/installed

.venv/bin/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv

# Bytecode is compiled here because with PYTHONDONTWRITEBYTECODE set it never would be.
.venv/installed: .venv/bin/uv pyproject.toml constraints.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q segmentation sql reports flows
	touch $@

demo: install
	$(BIN)/segmentry demo

# The oldest DuckDB 1.x that this Python can install, to check that it opens the outputs.
# Python 3.15 has none, and that test is then skipped.
.venv/duckdb1: | .venv/bin/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target $@ --resolution lowest --only-binary :all: "duckdb>=1,<2" || rm -rf $@

# Idle BLAS and OpenMP threads spin, and would take the other worker's core.
test: install .venv/duckdb1
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# mypy and import-linter do not follow the folder mapping in pyproject.toml, so they read a copy laid out as installed.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/tree && mkdir -p build/tree
	cp -R segmentation build/tree/segmentry && cp -R flows reports sql build/tree/segmentry
	$(BIN)/mypy
	PYTHONPATH=build/tree $(BIN)/lint-imports --no-cache --no-logo
