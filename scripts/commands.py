"""Running Corrigo's own commands from a script."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from corrigo.cli.app import main


def corrigo(home: Path, line: str, *more: object) -> dict[str, Any]:
    """Run a command in this process and give its JSON."""
    out, err = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            main([*line.split(), *map(str, more), "--home", str(home), "--json"])
    except SystemExit as end:
        if end.code:
            raise RuntimeError(f"{line}: {err.getvalue()}") from None
    result: dict[str, Any] = json.loads(out.getvalue())
    return result
