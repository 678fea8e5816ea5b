BIN := .venv/bin
VERSION := $(shell cat .python-version)
# uv finds or fetches that Python. Where uv is missing, any Python can install it.
UV := $(or $(shell command -v uv),.venv-uv/bin/uv)
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: run test lint test-programs test-windows requirements

# A .venv of another Python, or of one that is gone, is made again.
ifneq ($(shell $(BIN)/python -V 2>/dev/null | cut -d. -f1,2),Python $(VERSION))
.PHONY: .venv/installed
endif

run: .venv/installed
	$(BIN)/mf-studio $(ARGS)

test: .venv/installed-dev test-programs
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# Outside CI. WINDOWS_PYTHON is a command that runs Windows' Python with requirements.txt installed.
test-windows: .venv/installed-dev test-programs
	WINDOWS_PYTHON="$(or $(WINDOWS_PYTHON),wine python)" $(BIN)/pytest tests/windows/smoke.py $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Debian's Chromium and nginx if root can add them. Otherwise Playwright's own Chromium will do.
test-programs: .venv/installed-dev
	@missing=$$(for name in chromium-headless-shell nginx; do command -v $$name >/dev/null || echo $$name; done); \
	if [ -n "$$missing" ] && [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq $$missing; fi
	@command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || \
		$(BIN)/playwright install --with-deps --only-shell chromium

requirements: | $(UV)
	$(UV) pip compile pyproject.toml --quiet --universal --upgrade --only-binary :all: \
		--python-version $(VERSION) --no-annotate --custom-compile-command "make requirements" \
		--output-file requirements.txt

.venv/installed: pyproject.toml requirements.txt | $(UV)
	@$(UV) venv --quiet --clear --python $(VERSION) .venv || { \
		echo "Python $(VERSION) could not be found or fetched: install it from python.org, and try again."; \
		exit 1; }
	$(INSTALL) --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --constraint requirements.txt --editable ".[dev]"
	touch $@

# From another folder: in this one, pyenv has no python3 unless it has our version.
.venv-uv/bin/uv:
	@cd / && python3 -m venv "$(CURDIR)/.venv-uv" && "$(CURDIR)/.venv-uv/bin/pip" install --quiet uv || { \
		echo "uv could not be installed: get it from docs.astral.sh/uv, and try again."; exit 1; }
