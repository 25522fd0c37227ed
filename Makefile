PYTHON ?= python3
BIN := .venv/bin

.PHONY: play test lint rivals career graphs samples figures panel presses platforms endurance pictures bench bench-release

play:
	$(PYTHON) start.py

test: .venv/.dev
	$(BIN)/python -m pytest -n 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=game $(BIN)/lint-imports

rivals: .venv/.dev
	PYTHONPATH=game $(BIN)/python -m scripts.career rivals

career graphs samples figures panel presses platforms endurance pictures: .venv/.dev
	PYTHONPATH=game $(BIN)/python -m scripts.$@

bench: .venv/.set-up
	$(BIN)/python -m pip install -q Box2D==2.3.10
	$(BIN)/python main.py bench

RELEASE ?= 09d5f03
bench-release: .venv/.set-up
	rm -rf results/$(RELEASE) && mkdir -p results/$(RELEASE)
	git archive $(RELEASE) | tar -x -C results/$(RELEASE)
	$(BIN)/python main.py bench --against results/$(RELEASE)

.venv/.set-up: requirements.txt
	$(PYTHON) start.py --set-up
	touch $@

.venv/.dev: requirements-dev.txt .venv/.set-up
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@
