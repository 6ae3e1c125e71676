# Everything is installed into .venv, with no need for root. Add extras with: make install EXTRAS=zh
# gensim, which the demo and the tests need, has no wheels beyond Python 3.13.
PYTHON ?= $(shell for python in python3.11 python3.12 python3.13 python3; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
EXTRAS ?= demo
BIN := .venv/bin
# Every job starts a new Python, which is several times slower without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-cluster lint bench constraints
.PRECIOUS: .venv/has-%

install: .venv/has-workflow,$(EXTRAS)

demo: .venv/has-workflow,demo
	$(BIN)/alcembed demo

test: .venv/has-dev
	$(BIN)/python -m pytest $(TEST_ARGS)

# As root on Debian: every test on a real SLURM, the slow ones too. One of them needs conda on PATH.
test-cluster: .venv/has-dev
	.ci/check-slurm

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	PATH="$(BIN):$$PATH" $(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: .venv/has-bench
	$(BIN)/python scripts/benchmarks/run.py $(BENCH_ARGS)

# After a change of dependencies. Pins that still fit are kept.
constraints: .venv/has-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --no-header --quiet --output-file envs/constraints.txt

.venv/has-%: pyproject.toml envs/constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "alcembed needs Python 3.11 or newer: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv
