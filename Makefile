PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint test-wheel test-slurm test-faults bench bench-sweep docs

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable ".[dev,endpoint,pretrained,server,slurm]"
	touch $@

demo: install
	$(BIN)/snakemake --cores all --configfile config/config.yaml

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	PATH="$(BIN):$$PATH" $(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/lint-imports

# Builds the wheel, installs it in a new environment, and trains with it in an empty folder.
test-wheel: install
	$(BIN)/pytest -m wheel

# Needs root and Debian's slurm-wlm and munge. Starts SLURM on loopback, and stops it again.
test-slurm: install
	$(BIN)/pytest -m slurm

# kill -9 at random moments; as root, a full disk too.
test-faults: install
	$(BIN)/pytest -m faults

# See docs/speed.md for what each needs. A benchmark leaves out the peers and corpora that are absent.
bench: demo bench-sweep
	for name in decoding costs training host_share networks long_stages commands chat server glossary checking data_tools data_scale; do \
	  $(BIN)/python -m benchmarks.$$name || exit; \
	done

bench-sweep: demo
	$(BIN)/python -m benchmarks.sweep
	$(BIN)/python -m benchmarks.guarantee

# The generated parts of docs/. The picture needs Graphviz.
docs: install
	$(BIN)/python -m termweave.config.reference docs/config.md
	$(BIN)/snakemake --configfile config/config.yaml --rulegraph | dot -Tsvg > docs/rulegraph.svg
