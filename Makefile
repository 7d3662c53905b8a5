# Each target makes the venv that it needs. DATA names a sequence, a folder of them or, for the demo, a zip.
PYTHON ?= python3
export DATA

BIN := .venv/bin
PEERS := .venv-peers/bin
FLOORS := .venv-floors/bin
INSTALL := -m pip install --quiet --constraint versions.txt

NEWEST_RELEASE := 0.9.0
NEWEST := .venv/toolkit-$(NEWEST_RELEASE)

# The tests that need torch, those that lean most on libraries, those of the compiled kernels, those that go through
# the toolkit, and the part of these that depends on its release.
TRAINING_TESTS := tests/training
FLOOR_TESTS ?= $(addprefix tests/,footage datasets/test_downloads.py datasets/test_importing.py \
	features/test_deep_irs.py tracking cli/test_track.py review/test_server.py toolkit/report) \
	tests/toolkit/running/test_run.py::test_a_run_gives_the_right_files_in_any_folder_and_the_same_boxes_on_two_workers \
	tests/toolkit/running/test_run.py::test_a_cluster_finishes_although_a_worker_is_killed
KERNEL_TESTS := $(addprefix tests/,features core/test_levels.py core/test_sampling.py numerics/test_fft.py \
	numerics/test_response.py trackers/test_filters.py trackers/test_gauss_seidel.py trackers/test_lasso.py)
TOOLKIT_TESTS := $(addprefix tests/,toolkit entry releases test_wheel.py)
RELEASE_TESTS := $(addprefix tests/,toolkit/test_compat.py toolkit/test_releases.py toolkit/running toolkit/report \
	toolkit/store toolkit/exchange/test_transfer.py entry/test_custom.py releases)

.PHONY: demo test test-toolkit test-rest test-newest test-training test-floors test-generic lint bench bench-commands versions

# Each data set gets a workspace of its own under demo/, so that no results are mixed or replaced.
demo: .venv/installed
	@set -e; if [ -n "$$DATA" ]; then \
		folder=demo/data-$$(realpath -- "$$DATA" | cksum | cut -d' ' -f1); \
		$(BIN)/vot-trackers workspace $$folder --data="$$DATA"; \
	else \
		folder=demo/synthetic; \
		$(BIN)/vot-trackers workspace $$folder --template demo; \
	fi; \
	$(BIN)/vot-trackers run $$folder $(TRACKERS) $(if $(WORKERS),--workers $(WORKERS))

test: .venv/installed-for-tests
	$(BIN)/python -m pytest $(addprefix --ignore=,$(TRAINING_TESTS)) $(ARGS)

# The two halves of `test`, to run side by side.
test-toolkit: .venv/installed-for-tests
	$(BIN)/python -m pytest $(TOOLKIT_TESTS) $(ARGS)

test-rest: .venv/installed-for-tests
	$(BIN)/python -m pytest $(addprefix --ignore=,$(TRAINING_TESTS) $(TOOLKIT_TESTS)) $(ARGS)

# The newest toolkit goes first on the path. Some of these tests run both releases and compare them.
test-newest: $(NEWEST)/installed
	PYTHONPATH=$(CURDIR)/$(NEWEST) VOT_TRACKERS_NEWEST_TOOLKIT=$(CURDIR)/$(NEWEST) \
		$(BIN)/python -m pytest $(RELEASE_TESTS) $(ARGS)

test-training: .venv/installed-for-training
	$(BIN)/python -m pytest $(TRAINING_TESTS) $(ARGS)

# Each dependency at its lower bound. Those releases need Python 3.11 or 3.12.
test-floors: .venv-floors/installed
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-floors/kernels $(FLOORS)/python -m pytest $(FLOOR_TESTS) $(ARGS)

# The kernels as compiled for a CPU with no optional instructions.
test-generic: .venv/installed-for-tests
	NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=$(CURDIR)/.venv/generic-kernels $(BIN)/python -m pytest $(KERNEL_TESTS) $(ARGS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-peers/installed
	$(PEERS)/python -m benchmarks.quality.validation $(TRACKERS) $${DATA:+--data="$$DATA"} $(ARGS)

bench-commands: .venv/installed
	$(BIN)/python -m benchmarks.speed.commands $${DATA:+--data="$$DATA"} $(ARGS)

# Versions that are listed already stay; ARGS=--upgrade takes the newest. Torch's own needs differ by its build.
versions: .venv/installed
	$(BIN)/python -m pip install --quiet uv
	printf '%s\n' dlib-bin opencv-contrib-python-headless huggingface-hub safetensors | $(BIN)/uv pip compile --quiet setup.cfg - \
		--extra test --extra cluster --extra toolkit --extra tune --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make versions' --output-file versions.txt $(ARGS)

.venv/installed: setup.cfg setup.py versions.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable .
	touch $@

.venv/installed-for-tests: .venv/installed
	$(BIN)/python $(INSTALL) --editable '.[test,cluster]'
	touch $@

# Any torch that is already in the venv stays. This release is the one that trained the shipped models.
.venv/installed-for-training: .venv/installed-for-tests
	$(BIN)/python -m pip show --quiet torch 2>/dev/null || $(BIN)/python $(INSTALL) torch==2.13.0
	$(BIN)/python $(INSTALL) --editable '.[train]'
	touch $@

# It needs the same libraries as the known-good release.
$(NEWEST)/installed: .venv/installed-for-tests
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(NEWEST) vot-toolkit==$(NEWEST_RELEASE)
	touch $@

.venv-floors/installed: setup.cfg
	$(PYTHON) -m venv --clear .venv-floors
	sed -nE 's/^ +([a-z0-9-]+)(\[.*\])?>=([0-9.]+).*/\1==\3/p' setup.cfg > .venv-floors/floors.txt
	$(FLOORS)/python -m pip install --quiet --no-compile --constraint .venv-floors/floors.txt --editable '.[test,cluster]'
	touch $@

# CSRT and KCF are in OpenCV's contrib build, which cannot share a venv with the plain one.
.venv-peers/installed: setup.cfg versions.txt
	$(PYTHON) -m venv --clear .venv-peers
	$(PEERS)/python $(INSTALL) --editable . dlib-bin
	$(PEERS)/python -m pip uninstall --quiet --yes opencv-python
	$(PEERS)/python $(INSTALL) opencv-contrib-python-headless
	touch $@
