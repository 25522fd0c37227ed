"""The trainer's process, which the window never waits for.

Jobs wait in the window's process. A thread sends them one at a time and reads the replies, so
that only this thread can ever block on the pipe.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from corrigo.errors import UserError, describe
from corrigo.learn import rounds
from corrigo.learn.analysis.mended import find_mended
from corrigo.learn.config import TeachingConfig
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.store.learners.store import LearnerStore

Work = Callable[..., Any]
"""It is called with the learner's trainer, the job's arguments, and a report for its progress."""

REPORT_EVERY_S = 0.05
TITLES: dict[Work, str] = {
    rounds.fit_if_changed: "Learning…",
    find_mended: "Trying what it has learnt…",
    LearnerTrainer.examine: "Finding its best round…",
}


@dataclass(eq=False)
class Job:
    work: Work
    store: LearnerStore
    args: tuple[Any, ...]
    progress: float = 0.0
    result: Any = None
    error: str = ""
    stale: bool = False
    """Nobody wants its result any more, so it stops at its next report."""

    @property
    def title(self) -> str:
        if not self.progress:
            return "Getting ready…"
        return TITLES.get(self.work, "It is practising alone…")

    @property
    def urgency(self) -> int:
        """Other jobs need what training makes, and nobody waits for an exam."""
        return (self.work is rounds.fit_if_changed) - (self.work is LearnerTrainer.examine)


class Worker:
    """Starts the trainer at once and keeps it, because loading torch takes seconds.

    Without `trains` there is no process and no job runs. Starting one would import a user's script
    a second time, which only a script that guards its main part survives.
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
        """Those that `poll` has not given yet, in the order in which they end."""
        with self._changed:
            return [*self._finished, *filter(None, [self._running]), *self._waiting]

    def job_for(self, store: LearnerStore) -> Job | None:
        """What this learner is busy with, or will be next."""
        return next((job for job in self.jobs if job.store == store), None)

    def submit(self, work: Work, store: LearnerStore, *args: Any) -> Job:
        """A waiting job of the same work for the same learner is stale, and is dropped."""
        job = Job(work, store, args)
        with self._changed:
            others = [old for old in self._waiting if (old.work, old.store) != (work, store)]
            self._waiting = sorted([*others, job], key=lambda each: -each.urgency)
            self._changed.notify()
        return job

    def retrain(self, store: LearnerStore, teaching: TeachingConfig) -> None:
        """Learn whatever is new, and then examine whichever rounds have had no exam."""
        self.submit(rounds.fit_if_changed, store, teaching)
        exam = TeachingConfig(teaching.method, exam_tracks=teaching.exam_tracks)
        self.submit(LearnerTrainer.examine, store, exam)

    def cancel(self, job: Job | None) -> None:
        with self._changed:
            self._waiting = [other for other in self._waiting if other is not job]
            if job:
                job.stale = True

    def poll(self) -> list[Job]:
        """The jobs that have ended since the last call, bar stale ones."""
        with self._changed:
            finished, self._finished = self._finished, deque()
        return [job for job in finished if not job.stale]

    def close(self) -> None:
        """Safe at any moment: files are written atomically, and a later job picks up the rest."""
        if not self.trains:
            return
        with self._changed:
            self._closed = True
            self._process.kill()
            self._changed.notify()
        self._thread.join()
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
            if not (self._run(job) or self._run(job)):
                job.error = "The trainer stopped twice. Your recordings are safe."
            with self._changed:
                self._running = None
                self._finished.append(job)

    def _run(self, job: Job) -> bool:
        """If the trainer dies on the way, it is started anew and this gives False."""
        try:
            self._pipe.send((job.work, job.store, job.args))
            while isinstance(reply := self._pipe.recv(), float):
                job.progress = reply
                if job.stale:
                    self._pipe.send(None)
        except (EOFError, OSError):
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
    import_module("corrigo.learn.training.supervised").warm_up()
    trainer, reported_at = None, 0.0

    def report(done: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > REPORT_EVERY_S:
            reported_at = time.monotonic()
            pipe.send(float(done))
            if pipe.poll():
                raise _StaleError

    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            if (message := pipe.recv()) is None:
                continue
            work, store, args = message
            try:
                # A deleted learner's name may have gone to another kind of learner.
                if not trainer or (trainer.store, trainer.config) != (store, store.read().config):
                    trainer = LearnerTrainer(store)
                pipe.send((work(trainer, *args, report), ""))
            except (UserError, OSError) as error:
                pipe.send((None, describe(error)))
            except _StaleError:
                pipe.send((None, ""))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
