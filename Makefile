PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
PEERS := .venv/peers
# `make run CHAPTER=03` runs one chapter; `make bench BENCH=curve_speed` runs one benchmark.
CHAPTER ?=
BENCH ?=

# Tests run two at a time, and threads that compete for a core are very slow.
test run: export OMP_NUM_THREADS := 1
test run: export OPENBLAS_NUM_THREADS := 1

.PHONY: book test run lab data lint bench

book: $(READY)
	$(BIN)/jupyter-book build . --all -W -n --keep-going -q
	@echo "The book is at $(CURDIR)/_build/html/index.html"

test: $(READY)
	$(BIN)/pytest --nbval --nbval-current-env -n 2 --dist loadscope -ra chapters tests lib

run: $(READY)
	$(BIN)/python book/_ext/run_chapters.py chapters/$(CHAPTER)*.ipynb

lab: $(READY)
	$(BIN)/jupyter lab chapters

data: $(READY)
	$(BIN)/python -c "import optclass as oc; print(len(oc.datasets.load_churn()), 'churn rows are ready')"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy lib

bench: $(READY) $(PEERS)
	set -e; for script in tests/benchmarks/bench_$(BENCH)*.py; do \
		PYTHONPATH=$(PEERS):tests $(BIN)/python $$script; done

$(PEERS): tests/benchmarks/requirements.txt | $(READY)
	$(BIN)/python -m pip install -q --upgrade --no-deps --target $@ -r $<
	touch $@

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	touch $@
