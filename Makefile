PYTHON ?= python3
BIN := .venv/bin

.PHONY: play test lint graphs samples figures endurance bench

play: .venv/.play
	$(BIN)/python main.py

test: .venv/.dev
	$(BIN)/python -m pytest -n 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=game $(BIN)/lint-imports

graphs samples figures endurance: .venv/.play
	PYTHONPATH=game $(BIN)/python -m scripts.$@

bench: .venv/.play
	$(BIN)/python -m pip install -q Box2D==2.3.10
	$(BIN)/python main.py bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.play: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.txt
	touch $@

.venv/.dev: requirements-dev.txt .venv/.play
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@
