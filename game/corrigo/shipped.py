"""Where the shipped data lies: beside `main.py` in a checkout, inside the package in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

IN_CHECKOUT = not (_PACKAGE / "assets").is_dir()
ROOT = _PACKAGE.parent.parent if IN_CHECKOUT else _PACKAGE
ASSETS = ROOT / "assets"
