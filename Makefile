BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
export PYTHON

.PHONY: run install install-agents test lint bench kills test-old-harness translations screenshots

run: .venv/installed
	$(BIN)/memorydash serve --connect $(ARGS)

install: .venv/installed

install-agents: .venv/installed-agents

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	MEMORYDASH_HOME=.venv $(BIN)/python manage.py makemigrations --check --dry-run
	MEMORYDASH_HOME=.venv $(BIN)/python manage.py check --deploy --fail-level WARNING

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(ARGS)

kills: .venv/installed-dev
	KILLS=200 $(BIN)/pytest --capture=no tests/test_kills.py

test-old-harness: .venv/installed-dev
	$(BIN)/python -m venv --clear .venv-old-harness
	.venv-old-harness/bin/pip install --quiet --disable-pip-version-check deepseek-harness-sdk==0.1.5rc1
	OLD_HARNESS=.venv-old-harness $(BIN)/pytest tests/test_harness.py tests/test_harness_recall.py

translations: .venv/installed-dev
	$(BIN)/python -m scripts.translations

screenshots: .venv/installed-dev
	$(BIN)/python -m scripts.screenshots $(ARGS)

# find-python names the oldest Python that will do, so .venv is made anew when that changes.
.venv/created: scripts/find-python
	@python=$$(scripts/find-python) && echo "Creating .venv with $$python" && "$$python" -m venv --clear .venv
	@touch $@

.venv/installed: pyproject.toml constraints.txt .venv/created
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q memorydash
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev]'
	@touch $@

# The `agents` extra, without the two dozen packages that only Claude's Python library needs.
.venv/installed-agents: .venv/installed-dev
	$(INSTALL) --no-deps claude-agent-sdk openai-codex-cli-bin
	@touch $@
