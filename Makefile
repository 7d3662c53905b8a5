# Each target makes the venv that it needs. DATA names a sequence, a folder of them or, for the demo, a zip.
PYTHON ?= python3
WORKERS ?= 2
export DATA

BIN := .venv/bin
PEERS := .venv-peers/bin

.PHONY: demo test lint bench

# Each data set gets a workspace of its own under demo/, so that no results are mixed or replaced.
demo: .venv/installed
	@set -e; if [ -n "$$DATA" ]; then \
		folder=demo/data-$$(realpath -- "$$DATA" | cksum | cut -d' ' -f1); \
		$(BIN)/vot-trackers workspace $$folder --data="$$DATA"; \
	else \
		folder=demo/synthetic; \
		$(BIN)/vot-trackers workspace $$folder --template demo; \
	fi; \
	$(BIN)/vot-trackers run $$folder $(TRACKERS) --workers $(WORKERS)

test: .venv/installed-for-tests
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-peers/installed
	$(PEERS)/python -m benchmarks.compare $(TRACKERS) $${DATA:+--data="$$DATA"} $(ARGS)

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Any torch that is already in the venv stays. This release is the one that trained the shipped model.
.venv/installed-for-tests: .venv/installed
	$(BIN)/python -m pip show --quiet torch 2>/dev/null || $(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable '.[test,train,cluster]'
	touch $@

# CSRT and KCF are in OpenCV's contrib build, which cannot share a venv with the plain one.
.venv-peers/installed: setup.cfg
	$(PYTHON) -m venv --clear .venv-peers
	$(PEERS)/python -m pip install --quiet --editable . dlib-bin
	$(PEERS)/python -m pip uninstall --quiet --yes opencv-python
	$(PEERS)/python -m pip install --quiet opencv-contrib-python-headless
	touch $@
