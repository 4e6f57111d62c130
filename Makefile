# Everything is installed into this folder: uv in .tools, the project in .venv.
PYTHON ?= python3
# On Linux, PyPI's torch brings 3 GB of CUDA. For a CPU build, point PIP_FIND_LINKS at a folder or
# page of CPU wheels, such as https://download.pytorch.org/whl/cpu/torch/.
TORCH ?= torch==2.13.0
# Without cached bytecode, every process that a test starts would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
UV := .tools/uv/bin/uv
BIN := .venv/bin
# --inexact leaves torch in place.
SYNC := $(UV) sync --quiet --locked --inexact

.PHONY: demo test test-programs lint check format reference install install-dev

demo: install
	$(BIN)/earmark demo

test: install-dev
	$(UV) pip install --quiet --python $(BIN)/python $(addprefix --find-links ,$(PIP_FIND_LINKS)) '$(TORCH)'
	$(BIN)/pytest -n 2 --dist loadgroup --ignore tests/models/local/test_families.py

# The browsers, recordings and model servers that some tests need, on Debian with micromamba.
test-programs: $(UV)
	.ci/install-programs

lint: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint
	$(BIN)/pytest -q -n auto --dist loadgroup -m 'not slow' --ignore tests/models/local

format: install-dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

reference: install-dev
	$(BIN)/python -m scripts.reference

install: $(UV)
	$(SYNC) --no-dev

install-dev: $(UV)
	$(SYNC)

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet 'uv>=0.13,<0.14'
