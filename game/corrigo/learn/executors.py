"""Executors take a course's slow steps: inline, or in the background while the window goes on.

In the background, jobs wait in the window's process. A thread sends them one at a time to the
trainer's process and reads the replies, so that only this thread can ever block on the pipe.
"""

import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from corrigo.errors import UserError, describe
from corrigo.run.exam import Report, silent
from corrigo.store.learners.store import LearnerStore
from corrigo.world.compiler import compile_all

Work = Callable[[Report], Any]
Stages = Callable[[str], Report]
"""Given the name of the next stage of some work, it gives the report for that stage."""

REPORT_EVERY_S = 0.05
_STOP = b"stop"


def no_stages(title: str) -> Report:
    return silent


@dataclass(frozen=True)
class _Listening:
    """The report of a job in the background, which also takes news."""

    progress: Report
    news: Callable[[Any], None]

    def __call__(self, done: float) -> None:
        self.progress(done)


class _News(NamedTuple):
    value: Any


def tell(report: Report, news: object) -> None:
    """Add this to the `news` of the job that has this report. An inline job has no listener."""
    if isinstance(report, _Listening):
        report.news(news)


@dataclass(eq=False)
class Job:
    title: str
    work: Work
    store: LearnerStore
    """The learner that it is for."""
    then: Callable[[Job], None] | None = None
    """This is called with the job once it has ended, in the thread that submitted it."""
    progress: float = 0.0
    news: list[Any] = field(default_factory=list)
    """What the work has told on its way."""
    result: Any = None
    error: str = ""
    stale: bool = False
    """Whether it has been cancelled, and so stops at its next report."""


class Executor(ABC):
    @abstractmethod
    def submit(self, job: Job) -> Job: ...

    def cancel(self, job: Job | None) -> None:
        if job:
            job.stale = True

    def is_waiting(self, job: Job) -> bool:
        return False

    def job_for(self, store: LearnerStore) -> Job | None:
        """What this learner is busy with, or will be next."""
        return None


@dataclass(frozen=True)
class Inline(Executor):
    """An executor that does each job at once, and lets its errors be raised."""

    stage: Stages = no_stages

    def submit(self, job: Job) -> Job:
        job.result = job.work(self.stage(job.title))
        if job.then:
            job.then(job)
        return job


class Background(Executor):
    """An executor with a trainer's process, which it keeps because loading torch takes seconds.

    Without `trains` there is no process, and the thread does the jobs itself. Starting one would
    import a user's script a second time, which only a script that guards its main part survives.
    """

    def __init__(self, trains: bool = True) -> None:
        self._waiting: list[Job] = []
        self._running: Job | None = None
        self._finished = deque[Job]()
        self._changed, self._closed = threading.Condition(), False
        self._thread, self.trains = threading.Thread(target=self._feed, daemon=True), trains
        if trains:
            self._start()
        self._thread.start()

    @property
    def jobs(self) -> list[Job]:
        """The jobs that `poll` has not given yet, in the order in which they end."""
        with self._changed:
            return [*self._finished, *filter(None, [self._running]), *self._waiting]

    def job_for(self, store: LearnerStore) -> Job | None:
        return next((job for job in self.jobs if job.store == store), None)

    def submit(self, job: Job) -> Job:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify()
        return job

    def is_waiting(self, job: Job) -> bool:
        return job in self._waiting

    def cancel(self, job: Job | None) -> None:
        with self._changed:
            self._waiting = [other for other in self._waiting if other is not job]
            super().cancel(job)

    def poll(self) -> list[Job]:
        """The jobs that have ended since the last call. The caller is to call their `then`."""
        with self._changed:
            finished, self._finished = self._finished, deque()
        return [job for job in finished if not job.stale]

    def close(self) -> None:
        """Stop the trainer. That is always safe: writes are atomic, and a later job catches up."""
        with self._changed:
            self._closed = True
            self.cancel(self._running)
            if self.trains:
                self._process.kill()
            self._changed.notify()
        self._thread.join()
        if self.trains:
            self._process.join()
            self._pipe.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        if sys.platform == "linux" and self._process.pid and len(os.sched_getaffinity(0)) == 1:
            # They share one core, so the trainer gets only what the window leaves.
            os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))

    def _feed(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                job = self._running = self._waiting.pop(0)
            if not self.trains:
                report = _Listening(partial(_note_progress, job), job.news.append)
                job.result, job.error = _attempt(job.work, report)
            elif not (self._send(job) or self._send(job)):
                job.error = "The trainer stopped twice. Your recordings are safe."
            with self._changed:
                self._running = None
                self._finished.append(job)

    def _send(self, job: Job) -> bool:
        """Have the trainer do the job. If it dies on the way, start it anew and give False."""
        try:
            message = pickle.dumps(job.work)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            job.error = f"Your method cannot be sent to the trainer's process ({error})."
            return True
        try:
            self._pipe.send_bytes(message)
            while isinstance(reply := self._pipe.recv(), float | _News):
                if isinstance(reply, _News):
                    job.news.append(reply.value)
                else:
                    job.progress = reply
                if job.stale:
                    self._pipe.send_bytes(_STOP)
        except EOFError, OSError:
            with self._changed:
                if not self._closed:
                    self._pipe.close()
                    self._process.kill()
                    self._start()
            return False
        job.progress, (job.result, job.error) = 1.0, reply
        return True


class _StaleError(Exception):
    """The window has said that it no longer wants this job."""


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Loading torch takes seconds. That is paid here, before anyone waits, and never by the window.
    import_module("corrigo.learn.training.supervised").compiled_descend()
    compile_all()
    reported_at = 0.0

    def report(done: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > REPORT_EVERY_S:
            reported_at = time.monotonic()
            pipe.send(float(done))
            if pipe.poll():
                raise _StaleError

    listening = _Listening(report, lambda news: pipe.send(_News(news)))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            # Unpickling a job may read its learner, which can fail as the job itself can.
            message = pipe.recv_bytes()
            if message != _STOP:
                pipe.send(_attempt(partial(_unpickled, message), listening))


def _unpickled(message: bytes, report: Report) -> Any:
    return pickle.loads(message)(report)


def _attempt(work: Work, report: Report) -> tuple[Any, str]:
    """Give the work's result, or a message for its error."""
    try:
        return work(report), ""
    except (UserError, OSError) as error:
        return None, describe(error)
    except _StaleError:
        return None, ""
    except Exception as error:
        # Left to rise, it would end the thread or the process that all later jobs wait for.
        traceback.print_exc()
        return (
            None,
            f"The trainer failed ({error!r}). Your recordings are safe.",
        )


def _note_progress(job: Job, done: float) -> None:
    job.progress = done
    if job.stale:
        raise _StaleError


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
