"""Printing: results on stdout, progress and notes on stderr."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from itertools import zip_longest
from typing import TYPE_CHECKING, TextIO

import msgspec
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

if TYPE_CHECKING:
    from corrigo.run.exam import Report
    from corrigo.world.referee import Score

_stdout = ContextVar[TextIO]("stdout")


def _console(stderr: bool = False) -> Console:
    # Without markup, a name with brackets in it stays text.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def only_json(wanted: bool) -> Iterator[None]:
    """Keep stdout for the JSON. Anything else, such as a user's own prints, goes to stderr."""
    _stdout.set(sys.stdout)
    with redirect_stdout(sys.stderr if wanted else sys.stdout):
        yield


def show(as_json: bool, facts: Mapping[str, object], *for_people: str) -> None:
    if as_json:
        print(json.dumps(msgspec.to_builtins(facts, enc_hook=str)), file=_stdout.get(), flush=True)
    else:
        for part in for_people:
            _console().out(part)


def note(text: str) -> None:
    _console(stderr=True).print(text)


@contextmanager
def stages() -> Iterator[Callable[[str], Report]]:
    """Show one progress bar. `stage(title)` starts its next stage, and gives what moves the bar."""
    console = _console(stderr=True)
    columns = TextColumn("{task.description:<24}"), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TimeElapsedColumn(), console=console, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1.0, visible=False)

        def stage(title: str) -> Report:
            bar.update(task, description=title, completed=0, visible=True)
            return lambda done: bar.update(task, completed=done)

        yield stage
        bar.update(task, completed=1.0)


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Plain columns. rich's own table takes a second for every two thousand rows."""
    lines = [[*headings], *([*map(figure, row)] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    return "\n".join(
        "  ".join(map(set_cell_size, line, widths, strict=False)).rstrip() for line in lines
    )


def figure(value: object) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)


def score_keys(score: Score) -> dict[str, object]:
    return msgspec.structs.asdict(score)


def score_text(score: Score) -> str:
    lap = f"{score.mean_lap_s:.1f} s a lap" if score.mean_lap_s else "no lap finished"
    race = f", race time {score.race_time_s:.1f} s" if score.race_time_s else ""
    met = f", bumps {score.bumps}, passes {score.passes}" if score.bumps or score.passes else ""
    return (
        f"{figure(score.failures_per_lap)} failures per lap, {lap}{race} (laps {score.laps:.1f}, "
        f"crashes {score.crashes}, falls {score.falls}, stalls {score.stalls}{met})"
    )
