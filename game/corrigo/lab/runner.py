"""Running many tasks: on all cores or on a Dask cluster, and never the same one twice."""

import hashlib
import itertools
import json
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from corrigo import shipped
from corrigo.errors import UserError
from corrigo.lab.pool import cluster, processes
from corrigo.run.exam import Report, silent
from corrigo.store.atomic import write_atomically

Row = dict[str, Any]

RUNS, FIGURES = "corrigo-runs", "corrigo-figures"
LIBRARIES = ("numpy", "onnxruntime", "pymunk", "scipy", "torch")


class Task(NamedTuple):
    """`work(*args)` returns rows of JSON values. It may run on another machine."""

    label: str
    work: Callable[..., list[Row]]
    args: tuple[Any, ...]


@dataclass
class Runner:
    """Each finished task is cached in `out` at once, so a rerun resumes where it stopped."""

    out: Path
    jobs: int | None = None
    scheduler: str | None = None
    report: Report = silent
    failed: list[str] = field(default_factory=list)
    """A message for each task that failed. The next run tries those tasks again."""

    def __post_init__(self) -> None:
        for name in ("report.html", "results.csv"):
            if (self.out / name).exists() and not (self.out / RUNS).is_dir():
                raise UserError(f"{self.out / name} is not from Corrigo. Choose another --out.")

    def __call__(self, tasks: Iterable[Task]) -> list[Row]:
        """The rows of all the tasks that did not fail."""
        tasks, rows = list(tasks), list[Row]()
        for task, outcome in zip(tasks, self.outcomes(tasks), strict=True):
            if isinstance(outcome, str):
                self.failed.append(f"{task.label}: {outcome}")
            else:
                rows += outcome
        if self.failed and not rows:
            raise UserError(f"Every run failed. {self.failed[0]}")
        return rows

    def outcomes(self, tasks: Sequence[Task]) -> list[list[Row] | str]:
        """For each task, its rows or why it failed."""
        (self.out / RUNS).mkdir(parents=True, exist_ok=True)
        done: dict[int, list[Row] | str] = {
            i: rows for i, task in enumerate(tasks) if (rows := self._cached(task)) is not None
        }
        waiting = {i: task for i, task in enumerate(tasks) if i not in done}
        with closing(self._outcomes(waiting)) as outcomes:
            for i, outcome in outcomes:
                if isinstance(outcome, bytes):
                    write_atomically(self._path(tasks[i]), outcome)
                done[i] = outcome if isinstance(outcome, str) else json.loads(outcome)
                self.report(len(done) / len(tasks))
        return [done.get(i, "its worker was killed") for i in range(len(tasks))]

    def _path(self, task: Task) -> Path:
        made_by = code_version(), _library_versions(), task.work.__name__
        key = hashlib.sha256(repr((made_by, task.label, task.args)).encode()).hexdigest()[:32]
        return self.out / RUNS / f"{key}.json"

    def _cached(self, task: Task) -> list[Row] | None:
        try:
            rows: list[Row] = json.loads(self._path(task).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return rows

    def _outcomes(self, waiting: dict[int, Task]) -> Generator[tuple[int, bytes | str], None, None]:
        """In the order in which they finish."""
        if not waiting or (self.jobs == 1 and not self.scheduler):
            yield from itertools.starmap(_attempt, waiting.items())
            return
        with cluster(self.scheduler) if self.scheduler else processes(self.jobs) as pool:
            futures = [pool.submit(_attempt, *item, code_version()) for item in waiting.items()]
            with suppress(BrokenExecutor):
                yield from (future.result() for future in as_completed(futures))


@cache
def code_version() -> str:
    """A digest of the package's code and assets, so that results of other code are never used."""
    digest = hashlib.sha256()
    files = sorted(Path(shipped.__file__).parent.rglob("*.py"))
    for path in (*files, *sorted(shipped.ASSETS.glob("*/*.*"))):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def _library_versions() -> list[str]:
    return [*map(metadata.version, LIBRARIES)]


def _attempt(number: int, task: Task, code: str = "") -> tuple[int, bytes | str]:
    """Return the task's number with its rows as JSON bytes, or with an error message."""
    if code and code != code_version():
        return number, "its worker has another version of Corrigo"
    try:
        return number, json.dumps(task.work(*task.args)).encode()
    except UserError as error:
        return number, str(error)
    except Exception as error:
        return number, f"{type(error).__name__}: {error}"
