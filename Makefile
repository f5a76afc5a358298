PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint check-install lock

demo: .venv/base
	$(BIN)/wom demo

test: .venv/dev
	scripts/system-packages
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadgroup

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-install: .venv/dev
	$(BIN)/python scripts/check_install.py

# Needs uv. PyTorch's own dependencies differ by platform, so pip is left to choose them.
lock:
	uv pip compile --quiet pyproject.toml --all-extras --group dev --python-version 3.11 \
		--no-header --no-annotate | grep -Ev '^(nvidia-|cuda-|triton)' > requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@ .venv/base
