PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint browser requirements

run: .venv/installed
	$(BIN)/mf-studio $(ARGS)

test: .venv/installed-dev browser
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The system's Chromium if there is one or root can add it; otherwise Playwright's own.
browser: .venv/installed-dev
	@if command -v chromium || command -v chromium-browser; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install --with-deps chromium; fi

requirements: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
		--fork-strategy fewest --no-annotate --custom-compile-command "make requirements" \
		--output-file requirements.txt

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[dev]"
	touch $@
