"""Running many tasks: on all cores or on a Dask cluster, and never the same one twice."""

import hashlib
import itertools
import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from corrigo import shipped
from corrigo.errors import UserError
from corrigo.lab.pool import cluster, processes, usable_cores
from corrigo.run.exam import Report, silent
from corrigo.store.atomic import claimed, write_atomically

ResultRow = dict[str, Any]

RUNS, FIGURES = "corrigo-runs", "corrigo-figures"
KILLED = "its worker was killed"
LIBRARIES = ("numba", "numpy", "onnx", "onnxruntime", "scipy", "torch")


class Task(NamedTuple):
    """`work(*args)` returns rows of JSON values. It may run on another machine."""

    label: str
    work: Callable[..., list[ResultRow]]
    args: tuple[Any, ...]
    load: Callable[[], object] | None = None
    """Reads a large last argument just before the task starts. `label` must then identify it."""
    own_code: bytes = b""
    """Any code of the user's that the rows depend on."""

    def loaded(self) -> Task:
        return Task(self.label, self.work, (*self.args, self.load())) if self.load else self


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

    def claim(self) -> AbstractContextManager[None]:
        """Keep other commands from writing their report into the same folder."""
        (self.out / RUNS).mkdir(parents=True, exist_ok=True)
        refusal = f"Another command is writing to {self.out} now. Wait, or choose another --out."
        return claimed(self.out / RUNS / ".lock", refusal)

    def __call__(self, tasks: Iterable[Task]) -> list[ResultRow]:
        """The rows of all the tasks that did not fail."""
        tasks, rows = list(tasks), list[ResultRow]()
        for task, outcome in zip(tasks, self.outcomes(tasks), strict=True):
            if isinstance(outcome, str):
                self.failed.append(f"{task.label}: {outcome}")
            else:
                rows += outcome
        if self.failed and not rows:
            raise UserError(f"Every run failed. {self.failed[0]}")
        return rows

    def outcomes(self, tasks: Sequence[Task]) -> list[list[ResultRow] | str]:
        """For each task, its rows or why it failed."""
        (self.out / RUNS).mkdir(parents=True, exist_ok=True)
        done: dict[int, list[ResultRow] | str] = {
            i: rows for i, task in enumerate(tasks) if (rows := self._cached(task)) is not None
        }
        waiting = {i: task for i, task in enumerate(tasks) if i not in done}
        with closing(self._outcomes(waiting)) as outcomes:
            for i, outcome in outcomes:
                if isinstance(outcome, bytes):
                    write_atomically(self._path(tasks[i]), outcome)
                done[i] = outcome if isinstance(outcome, str) else json.loads(outcome)
                self.report(len(done) / len(tasks))
        return [done.get(i, KILLED) for i in range(len(tasks))]

    def _path(self, task: Task) -> Path:
        made_by = code_version(), _library_versions(), task.work.__name__, task.own_code
        key = hashlib.sha256(repr((made_by, task.label, task.args)).encode()).hexdigest()[:32]
        return self.out / RUNS / f"{key}.json"

    def _cached(self, task: Task) -> list[ResultRow] | None:
        try:
            rows: list[ResultRow] = json.loads(self._path(task).read_bytes())
        except FileNotFoundError, ValueError:
            return None
        return rows

    def _outcomes(self, waiting: dict[int, Task]) -> Generator[tuple[int, bytes | str]]:
        """Run the tasks, and yield the number and outcome of each as it finishes."""
        if not waiting or (self.jobs == 1 and not self.scheduler):
            yield from ((i, _attempt(task.loaded())) for i, task in waiting.items())
        elif self.scheduler:
            with cluster(self.scheduler) as (pool, workers):
                yield from _shared_out(waiting, pool, workers)
        else:
            workers = min(self.jobs or usable_cores(), len(waiting))
            with processes(workers) as pool:
                yield from _shared_out(waiting, pool, workers)


def _shared_out(
    tasks: dict[int, Task], pool: Executor, workers: int
) -> Iterator[tuple[int, bytes | str]]:
    """Tasks with something to load start a few at a time, so that few are in memory at once."""
    most = workers + 1 if any(task.load for task in tasks.values()) else len(tasks)
    waiting, running = iter(tasks.items()), dict[Future[bytes | str], int]()
    with suppress(BrokenExecutor):
        while True:
            for i, task in itertools.islice(waiting, most - len(running)):
                running[pool.submit(_attempt, task.loaded(), code_version())] = i
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                lost = future.exception()
                yield running.pop(future), f"{KILLED} ({lost!r:.200})" if lost else future.result()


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
    """The versions of the `LIBRARIES` that are installed. Python 3.15 has no onnxruntime."""
    found = (each for name in LIBRARIES for each in metadata.distributions(name=name))
    return [f"{each.name} {each.version}" for each in found]


def _attempt(task: Task, code: str = "") -> bytes | str:
    """Return the task's rows as JSON bytes, or an error message."""
    if code and code != code_version():
        return "its worker has another version of Corrigo"
    try:
        return json.dumps(task.work(*task.args)).encode()
    except UserError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
