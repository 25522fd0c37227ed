"""Running many tasks: on all cores or on a Dask cluster, and never the same one twice."""

import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from corrigo.errors import UserError, needing
from corrigo.run.exam import Report, silent
from corrigo.store.atomic import write_atomically
from corrigo.world.physics import PHYSICS_VERSION

Row = dict[str, Any]

RESULTS_VERSION = 3
"""Raise this when a task's results change, so that cached results are not mixed with new."""
RUNS = "corrigo-runs"
CONNECT_S = 10


class Task(NamedTuple):
    """`work(*args)` returns rows of JSON values. It may run on another machine."""

    label: str
    work: Callable[..., list[Row]]
    args: tuple[Any, ...]


@dataclass
class Runner:
    """Each finished task is cached in `out` at once, so a rerun resumes where it stopped."""

    out: Path
    jobs: int = -1
    scheduler: str | None = None
    report: Report = silent
    failed: list[str] = field(default_factory=list)
    """A message for each task that failed. The next run tries those tasks again."""

    def __post_init__(self) -> None:
        for name in ("report.html", "results.csv"):
            if (self.out / name).exists() and not (self.out / RUNS).is_dir():
                raise UserError(f"{self.out / name} is not from Corrigo. Choose another --out.")

    def __call__(self, tasks: Iterable[Task]) -> list[Row]:
        tasks = list(tasks)
        (self.out / RUNS).mkdir(parents=True, exist_ok=True)
        done = {i: rows for i, task in enumerate(tasks) if (rows := self._cached(task)) is not None}
        waiting = {i: task for i, task in enumerate(tasks) if i not in done}
        with self._parallel() as parallel:
            for i, outcome in parallel(joblib.delayed(_attempt)(*item) for item in waiting.items()):
                if isinstance(outcome, str):
                    self.failed.append(f"{tasks[i].label}: {outcome}")
                else:
                    write_atomically(self._path(tasks[i]), outcome)
                    done[i] = json.loads(outcome)
                self.report((len(done) + len(self.failed)) / len(tasks))
        if not done:
            raise UserError(f"Every run failed. {self.failed[0]}")
        return [row for i in sorted(done) for row in done[i]]

    def _path(self, task: Task) -> Path:
        key = joblib.hash((RESULTS_VERSION, PHYSICS_VERSION, task.label, repr(task.args)))
        return self.out / RUNS / f"{key}.json"

    def _cached(self, task: Task) -> list[Row] | None:
        try:
            rows: list[Row] = json.loads(self._path(task).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return rows

    @contextmanager
    def _parallel(self) -> Iterator[joblib.Parallel]:
        with ExitStack() as stack:
            if self.scheduler:
                with needing("dask"):
                    from distributed import Client
                try:
                    stack.enter_context(Client(self.scheduler, timeout=CONNECT_S))  # type: ignore[no-untyped-call]
                except (OSError, ValueError) as error:
                    raise UserError(f"No Dask scheduler at {self.scheduler}: {error}") from None
                stack.enter_context(joblib.parallel_config("dask"))
            try:
                yield joblib.Parallel(self.jobs, return_as="generator_unordered", batch_size=1)
            except BrokenExecutor:
                self.failed.append(
                    "A worker was killed, and the runs that were left did not finish."
                )


def _attempt(number: int, task: Task) -> tuple[int, bytes | str]:
    """Return the task's number with its rows as JSON bytes, or with an error message."""
    try:
        return number, json.dumps(task.work(*task.args)).encode()
    except Exception as error:
        return number, f"{type(error).__name__}: {error}"
