# Each target sets up what it needs in .venv. Only Python 3.11 or later and make must be there.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4

EXTRAS.demo :=
EXTRAS.test := [slurm,s3,notebook,test]
EXTRAS.docs := [docs]
EXTRAS.bench := [bench]

KERNEL_TESTS := tests/solvers/test_lanes.py tests/solvers/matrix/test_solve.py \
	tests/solvers/bidding/test_tolerance.py tests/solvers/shootout/test_agreement.py \
	tests/solvers/truel/test_compiled.py tests/solvers/stochastic/test_agreement.py

FOR_NEWEST := hypothesis mpmath nbclient pandas polars pytest pytest-timeout pytest-xdist xarray

# The tests start hundreds of processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-record test-servers test-bounds test-oldest test-newest bench lint docs

demo: .venv/ready-for-demo
	$(BIN)/gamesweep run demo
	$(BIN)/gamesweep report outputs/demo
	@echo "How often is the air strictly best for the weakest of three different shots?"
	$(BIN)/gamesweep query outputs/demo "select cycle, count(*) as points, \
	round(avg((air_verdict = 'better')::int), 4) as share from truel \
	where weak < middle and middle < strong group by cycle order by cycle"

test: .venv/ready-for-test
	$(PYTEST) --dist worksteal -m "not slow and not servers" $(ARGS)

test-slow: .venv/ready-for-test
	$(PYTEST) --dist worksteal -m "slow and not servers and not record" $(ARGS)

# Run it after any change to the bidding solver.
test-record: .venv/ready-for-test
	$(BIN)/python -m pytest -m record $(ARGS)

# Needs SLURM, SeaweedFS and Chromium, which .ci/run installs. A file's tests share their server.
test-servers: .venv/ready-for-test
	$(PYTEST) --dist loadfile -m servers $(ARGS)

# Numba checks no index unless it is told to.
test-bounds: .venv/ready-for-test
	NUMBA_BOUNDSCHECK=1 $(PYTEST) --dist loadfile -m "not slow" $(KERNEL_TESTS) $(ARGS)

# The quick tests on the oldest libraries that pyproject.toml allows, in a second environment.
test-oldest: OLDEST := .tools/oldest
test-oldest:
	$(PYTHON) -m venv $(OLDEST)
	sed -nE 's/.*"([a-z0-9-]+)>=([0-9.]+)".*/\1~=\2.0/p' pyproject.toml > $(OLDEST)/bounds.txt
	$(OLDEST)/bin/pip install --quiet -c $(OLDEST)/bounds.txt -e ".$(EXTRAS.test)"
	$(OLDEST)/bin/python -m pytest -n auto --maxprocesses 4 -m "not slow and not servers" $(ARGS)

# How functions travel to workers depends on Python's version. NEWEST is the interpreter to test.
test-newest: NEWEST ?= python3.14
test-newest:
	$(NEWEST) -m venv .tools/newest
	.tools/newest/bin/pip install --quiet --no-compile -c constraints.txt -e . $(FOR_NEWEST)
	.tools/newest/bin/python -m pytest -n auto --maxprocesses 4 tests/pipeline/functions $(ARGS)

bench: .venv/ready-for-bench
	$(BIN)/python -m benchmarks $(ARGS)

lint: .venv/ready-for-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Builds the manual into site/. A broken link fails it.
docs: .venv/ready-for-docs
	$(BIN)/zensical build --clean --strict

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# mypy, import-linter, the docs' build and editors find a package by its path, and not as installed.
LINKS := gamesweep/pipeline gamesweep/solvers
$(LINKS):
	ln -s ../$(@F) $@

.venv/ready-for-%: pyproject.toml constraints.txt | $(BIN)/pip $(LINKS)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$(EXTRAS.$*)"
	@touch $@
