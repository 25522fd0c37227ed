"""Writing the course assignment. Its starter and its notebook are made from its solution."""

import json
import re
from pathlib import Path

from corrigo import shipped
from corrigo.store.atomic import new_file, refuse_existing

SOURCE = shipped.ASSETS / "assignment"
_ANSWER = re.compile(r"^( +)# BEGIN SOLUTION\n.*?# END SOLUTION\n", re.MULTILINE | re.DOTALL)
_MARKER = re.compile(r"^ +# (BEGIN|END) SOLUTION\n", re.MULTILINE)


def write_assignment(folder: Path, with_solution: bool) -> None:
    """With the solution, the two steps are filled in. Nothing is overwritten."""
    solution = (SOURCE / "dagger.py").read_text("utf-8")
    blank = r'\1raise NotImplementedError("Write this step.")\n'
    code = _MARKER.sub("", solution) if with_solution else _ANSWER.sub(blank, solution)
    files = {name: (SOURCE / name).read_text("utf-8") for name in ("README.md", "test_dagger.py")}
    files |= {"dagger.py": code, "dagger.ipynb": _notebook(code)}
    wanted = {folder / name: text.encode() for name, text in files.items()}
    # An interrupted command has written some of the files, and those are left as they are.
    missing = [p for p, data in wanted.items() if not (p.is_file() and p.read_bytes() == data)]
    for path in missing or wanted:
        refuse_existing(path)
    for path in missing:
        with new_file(path) as draft:
            draft.write_bytes(wanted[path])


def _notebook(code: str) -> str:
    """A line `# %%` begins a cell of code, and `# %% [markdown]` one of commented text."""
    cells = []
    for number, part in enumerate(re.split(r"^# %%", code, flags=re.MULTILINE)[1:]):
        kind, _, source = part.partition("\n")
        cell: dict[str, object] = {"id": f"cell-{number}", "metadata": {}}
        if "markdown" in kind:
            cell |= {"cell_type": "markdown", "source": re.sub(r"(?m)^# ?", "", source).strip()}
        else:
            not_run: dict[str, object] = {"outputs": [], "execution_count": None}
            cell |= {"cell_type": "code", "source": source.strip(), **not_run}
        cells.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": cells,
    }
    return json.dumps(notebook, indent=1) + "\n"
