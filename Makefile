PYTHON ?= python3
BIN := .venv/bin
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: always play test test-slow lint rivals career before_after graphs samples figures panel presses platforms endurance pictures windows bench bench-release

play:
	$(PYTHON) start.py

test: .venv/.dev
	$(BIN)/python -m pytest -n 2 --dist worksteal -m "not slow"

test-slow: .venv/.dev
	$(BIN)/python -m pytest -n 2 --dist worksteal -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=game $(BIN)/lint-imports

career before_after rivals graphs samples figures presses platforms endurance pictures: .venv/.dev
	PYTHONPATH=game $(BIN)/python -m scripts.$@

RELEASE ?= 9fd56cd
results/$(RELEASE): always
	rm -rf $@ && mkdir -p $@
	git archive $(RELEASE) | tar -x -C $@

panel: .venv/.dev
	PYTHONPATH=game $(BIN)/python -m scripts.panel --circuits $(CIRCUITS)

WINE_FOLDER ?= results/wine
windows: .venv/.dev
	PYTHONPATH=game $(BIN)/python -m scripts.windows "$(WINE_FOLDER)"

bench: .venv/.set-up
	$(BIN)/python -m pip install -q Box2D==2.3.10
	$(BIN)/python main.py bench

bench-release: .venv/.set-up results/$(RELEASE)
	$(BIN)/python main.py bench --against results/$(RELEASE)

# Only start.py can tell whether .venv still works. It rewrites this file when it had work to do.
.venv/.set-up: always
	@$(PYTHON) start.py --set-up

.venv/.dev: requirements-dev.txt .venv/.set-up
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@
