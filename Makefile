ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
EXE := .exe
else
PYTHON ?= python3
BIN := .venv/bin
endif
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python$(EXE)
SOURCES := flows reports segmentation sql

.PHONY: install demo test lint

install: .venv/linked

$(BIN)/uv$(EXE):
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv

# Bytecode is compiled here because with PYTHONDONTWRITEBYTECODE set it never would be.
.venv/installed: $(BIN)/uv$(EXE) pyproject.toml constraints.txt
	$(INSTALL) --compile-bytecode --constraint constraints.txt --requirements pyproject.toml --extra dev
	touch $@

# A strict editable install is a tree of links to the sources, laid out as the package is. mypy,
# import-linter and editors follow it. It is made again when a folder gains or loses a file.
.venv/linked: .venv/installed $(shell find $(SOURCES) -type d -not -name __pycache__)
	$(INSTALL) --no-deps --reinstall --editable . --config-settings editable_mode=strict
	$(BIN)/python -m compileall -q build/__editable__.*
	touch $@

demo: install
	$(BIN)/segmentry demo

# The oldest DuckDB 1.x that this Python can install, to check that it opens the outputs.
# Python 3.15 has none, and that test is then skipped.
.venv/duckdb1: | $(BIN)/uv$(EXE)
	$(INSTALL) --target $@ --resolution lowest --only-binary :all: "duckdb>=1,<2" || rm -rf $@

# Idle BLAS and OpenMP threads spin, and would take the other worker's core.
test: install .venv/duckdb1
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
