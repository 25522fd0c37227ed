"""Training in another process, so that the window never stutters."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Literal

from corrigo.errors import UserError, describe
from corrigo.learn.drills import Drill
from corrigo.learn.shift import Shift
from corrigo.names import CALLS_PER_LAP
from corrigo.run.calls import Committee
from corrigo.store.folder import Folder
from corrigo.tracks.spec import TrackSpec


@dataclass(frozen=True)
class Job:
    """Retrain if the learner has new labels, then examine its last round if nobody has."""

    folder: Folder
    method: str
    seed: int
    wants: Literal["drills", "committee", "shift"] | None = None
    """What to make on `tracks` between the two, because somebody is waiting for it."""
    tracks: tuple[TrackSpec, ...] = ()
    calls_per_lap: int = CALLS_PER_LAP
    round: int = 0
    """Whose shift is wanted. 0 is the best round, which waits for the exam."""


@dataclass(frozen=True)
class News:
    """Every job ends with "done" or "error"."""

    job: Job
    kind: Literal[
        "trained", "drills", "committee", "shift", "examined", "done", "restarted", "error"
    ]
    round: int = 0
    message: str = ""
    drills: tuple[Drill, ...] = ()
    committee: Committee | None = None
    shift: Shift | None = None

    @property
    def folder(self) -> Folder:
        return self.job.folder


class Background:
    """Starts the trainer at once and keeps it, because loading torch takes seconds."""

    def __init__(self) -> None:
        self.jobs: deque[Job] = deque()
        self._start()

    def submit(self, job: Job) -> None:
        self.jobs.append(job)
        self._send(job)

    def busy_with(self, folder: Folder) -> bool:
        return any(job.folder == folder for job in self.jobs)

    def poll(self) -> list[News]:
        """What has happened since the last call. It never waits."""
        news: list[News] = []
        try:
            while self.jobs and self._pipe.poll():
                news.append(self._pipe.recv())
                if news[-1].kind in ("done", "error"):
                    self.jobs.popleft()
                    self._retried = False
        except (EOFError, OSError):
            news.append(self._restart())
        return news

    def close(self) -> None:
        """Safe at any moment: files are written atomically, and a later job picks up the rest."""
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _start(self, retried: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        if sys.platform == "linux" and self._process.pid and len(os.sched_getaffinity(0)) == 1:
            # They share one core, so the trainer gets only what the window leaves.
            os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))
        self._retried = retried
        theirs.close()

    def _restart(self) -> News:
        """A job that stops the trainer twice is given up."""
        retry = not self._retried
        job = self.jobs[0] if retry else self.jobs.popleft()
        self.close()
        self._start(retried=retry)
        for waiting in self.jobs:
            self._send(waiting)
        outcome = "It has been restarted." if retry else "Your recordings are safe."
        return News(
            job, "restarted" if retry else "error", message=f"The trainer stopped. {outcome}"
        )

    def _send(self, job: Job) -> None:
        # If the trainer has died, `poll` finds that out and sends the job again.
        with contextlib.suppress(OSError):
            self._pipe.send(job)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Imported here, because the window's process must never load torch.
    from corrigo.learn.jobs import work
    from corrigo.learn.pupil import Pupil
    from corrigo.learn.trainer import warm_up

    warm_up()
    pupil = None
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            job: Job = pipe.recv()
            try:
                # A deleted learner's name may have gone to another kind of learner.
                wanted = job.folder, job.folder.read().design
                if pupil is None or (pupil.folder, pupil.design) != wanted:
                    pupil = Pupil(job.folder, job.seed)
                for news in work(pupil, job):
                    pipe.send(news)
                pipe.send(News(job, "done"))
            except (UserError, OSError) as error:
                pipe.send(News(job, "error", message=describe(error)))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
