"""A person's drills: a set from each practice run, until one is clean."""

from dataclasses import replace

from corrigo.drivers.driver import Teacher
from corrigo.learn.background import Background, Job, News
from corrigo.learn.drills import DRIVE_S, Drill
from corrigo.learn.live import Live, Setup
from corrigo.store.settings import Settings
from corrigo.tracks.track import build
from corrigo.world.state import ticks

MIN_SET = 3


class Drilling:
    def __init__(
        self, setup: Setup, person: Teacher, background: Background, seed: int, settings: Settings
    ) -> None:
        self._setup, self._person, self._background = setup, person, background
        self._seed, self._settings = seed, settings
        self.drills: list[Drill] = []
        self.at = 0
        self.sets_done = 0
        self.clean = False
        """The last practice run had no failure and no near miss."""
        self.problem: str | None = None
        self._search()

    @property
    def searching(self) -> bool:
        return not (self.drills or self.clean or self.problem)

    def hear(self, news: News) -> None:
        if not self.searching or news.job != self._job:
            return
        if news.kind == "drills":
            needed = sum(drill.needed for drill in news.drills)
            self.clean = not needed
            self.drills = list(news.drills[: max(needed, MIN_SET) if needed else 0])
        elif news.kind == "error":
            self.problem = news.message

    def live(self) -> Live:
        """A try at the present drill."""
        drill = self.drills[self.at]
        setup = replace(self._setup, track=build(drill.track), start=drill.start)
        return Live("drill", setup, self._person, self._background, self._seed, self._settings)

    def is_over(self, live: Live) -> bool:
        return live.run.ticks >= ticks(DRIVE_S) or live.run.failures > 0

    def advance(self) -> None:
        """On to the next drill, or after the last to retraining and a fresh practice run."""
        self.at += 1
        if self.at == len(self.drills):
            self.sets_done += 1
            self._search()

    def close(self) -> None:
        if self.drills:
            self._background.submit(Job(self._setup.folder, "drill", self._seed))

    def _search(self) -> None:
        setup, self.drills, self.at = self._setup, [], 0
        tracks = tuple(track.spec for track in (setup.track, *setup.more_tracks))
        self._job = Job(setup.folder, "drill", self._seed + self.sets_done, "drills", tracks)
        self._background.submit(self._job)
