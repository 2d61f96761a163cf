# Any Python 3 with venv and pip. It only installs uv, which finds or downloads the version in .python-version.
PYTHON ?= python3
EXTRAS ?= images,postgres
CORPUS ?= ../shared/data
# Seconds. A mirror can take longer than uv's default to start sending one of torch's wheels.
export UV_HTTP_TIMEOUT ?= 300

BIN := .venv/bin
UV := .uv/bin/uv
ALL_EXTRAS := cluster,dev,images,postgres,training
PYTHON_VERSION := $(shell cat .python-version)
VENV_VERSION := $(shell $(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)

.PHONY: run test lint bench install install-dev constraints

run: install
	$(BIN)/slantwise serve

test: install-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy alembic benchmarks
	$(BIN)/lint-imports

bench: install-dev
	$(BIN)/python -m benchmarks $(CORPUS) $(ARGS)

install: .venv/installed-$(EXTRAS)

install-dev: .venv/installed-$(ALL_EXTRAS)

# Keeps the existing pins where pyproject.toml allows them. ARGS=--upgrade takes the latest releases.
constraints: | $(UV)
	$(UV) pip compile pyproject.toml --all-extras --group bootstrap --universal --python-version $(PYTHON_VERSION) \
		--no-annotate --custom-compile-command 'make constraints' --quiet --output-file constraints.txt $(ARGS)

# Without --compile-bytecode, each process would compile its imports wherever .pyc files cannot be written.
.venv/installed-%: pyproject.toml constraints.txt .venv/pyvenv.cfg | $(UV)
	$(UV) pip install --python .venv --compile-bytecode --constraints constraints.txt --editable '.[$*]'
	touch $@

# Rebuild an environment whose interpreter is missing or has another version.
ifneq ($(VENV_VERSION),$(PYTHON_VERSION))
.PHONY: .venv/pyvenv.cfg
endif
.venv/pyvenv.cfg: | $(UV)
	$(UV) venv --clear --python $(PYTHON_VERSION) .venv

# Inside the checkout, pyenv's python3 fails unless the version in .python-version is already installed.
$(UV): constraints.txt
	cd / && $(PYTHON) -m venv --clear "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet --constraint constraints.txt uv
