PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

VERSION = $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)
NEW_ENOUGH = $(shell $(PYTHON) -c 'import sys; print(sys.version_info >= (3, 11))' 2>/dev/null)

# pip names its folder and its Python. So it shows a .venv that is half made, was copied here, has
# lost its Python, or has another than the one that was asked for.
ASKED := $(if $(filter file,$(origin PYTHON)),3\.(1[1-9]|[2-9][0-9]),$(or $(VERSION),none))
USABLE := $(shell $(BIN)/pip --version 2>/dev/null | grep -F "$(CURDIR)/.venv/" | grep -E "python $(ASKED)")

.PHONY: book test accept lint pins $(if $(USABLE),,$(READY))

book: $(READY)
	$(BIN)/motionbook build $(if $(PROFILE),--profile $(PROFILE))

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope

# After a change of behaviour that you meant. Records that rest on it turn stale.
accept: $(READY)
	$(BIN)/pytest tests/canaries/test_canaries.py::test_canary --accept

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs uv. Pins that still fit pyproject.toml stay; UPGRADE=1 takes the newest.
pins:
	uv pip compile pyproject.toml --extra test --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make pins" --quiet -o requirements.txt $(if $(UPGRADE),--upgrade)
	.ci/check-wheels

$(READY): requirements.txt pyproject.toml
ifeq ($(USABLE),)
	$(if $(filter True,$(NEW_ENOUGH)),,$(error motionbook needs Python 3.11 or later, and \
		$(PYTHON) is $(or $(VERSION),missing); name another, as in: make PYTHON=python3.13))
	$(PYTHON) -m venv --clear .venv
endif
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
