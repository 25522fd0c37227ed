"""Starts the game, or a command: `python main.py --help`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "game"))

import start_corrigo

if __name__ == "__main__":
    start_corrigo.main()
