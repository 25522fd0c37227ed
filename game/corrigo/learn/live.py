"""A person's run in the window: what is recorded, when it is learnt, and which policy drives."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from corrigo.drivers.actor import ActorDriver
from corrigo.drivers.driver import Teacher
from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError, describe
from corrigo.learn.background import Background, Job, News
from corrigo.learn.labels import Labels
from corrigo.names import MethodName, PlayMode
from corrigo.run.calls import Caller
from corrigo.run.control import Mixture, Rule, Takeover, policy_drives, teacher_drives
from corrigo.run.foresight import Foresight
from corrigo.run.ghosts import Ghosts
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.run.starts import USUAL, Variety
from corrigo.store.design import Design
from corrigo.store.folder import Folder
from corrigo.store.learner import Learner, Round
from corrigo.store.lines import PERSON, Erased, Lapped, Line, Mode, Swapped
from corrigo.store.recording import Recorder
from corrigo.store.settings import Settings
from corrigo.tracks.track import Track
from corrigo.world.physics import World
from corrigo.world.state import State, ticks

ERASE_S = 5.0
GHOSTS = 3
RACE_LAPS = 2


class Rules(NamedTuple):
    learner_drives: bool
    recorded_as: Mode | None = None
    method: MethodName = "bc"
    rewinds: bool = False
    needs_policy: bool = True
    settings: tuple[str, ...] = ()
    """Those that a run takes once, at its start."""


MODES: dict[PlayMode, Rules] = {
    "practise": Rules(False, rewinds=True, needs_policy=False),
    "record": Rules(False, "record", rewinds=True, needs_policy=False),
    "drill": Rules(False, "drill", "drill"),
    "correct": Rules(True, "correct", "takeover", rewinds=True, settings=("rewind_on_failure",)),
    "dagger": Rules(True, "dagger", "dagger", settings=("reaction_ms", "beta", "dagger_speed")),
    "ask": Rules(True, "ask", "ask", settings=("calls_per_lap",)),
    "watch": Rules(True),
    "race": Rules(False),
}


@dataclass(frozen=True)
class Setup:
    """Who is taught, and where."""

    folder: Folder
    design: Design
    """What the learner is made with, if it does not exist yet."""
    track: Track
    variety: Variety = USUAL
    pinned: Round | None = None
    """A round that drives instead of the best, and is not replaced."""
    more_tracks: tuple[Track, ...] = ()
    """Drills are sought on these too."""
    start: State | None = None
    axes: int = 2
    """With 1 a takeover takes the steering alone."""


class Live:
    """The window feeds this input and draws it, and holds no rules of its own.

    A new learner and the recording are only made at the first tick, so looking leaves no files.
    """

    def __init__(
        self,
        mode: PlayMode,
        setup: Setup,
        person: Teacher,
        background: Background,
        seed: int,
        settings: Settings,
    ) -> None:
        folder, track, pinned = setup.folder, setup.track, setup.pinned
        self.mode, self.folder, self.track = mode, folder, track
        self.rules = MODES[mode]
        self.teaches = self.rules.recorded_as is not None
        self.learner_drives = self.rules.learner_drives
        self.learner = folder.read() if folder.exists() else Learner(design=setup.design)
        self.driver: ActorDriver | None = None
        self.round = 0
        """The round whose policy drives, or 0 for none."""
        self.trouble: str | None = None
        """Why recording had to stop. The run must not go on."""
        self._background, self._seed, self._pinned = background, seed, pinned

        world = World(track, self.learner.design.vehicle)
        self.run = Run(
            world,
            setup.start or setup.variety.start(world, Stream.PRACTICE.seed(seed)),
            _rule(mode, setup.axes, settings.beta, seed),
            teacher=None if mode == "watch" else person,
            teacher_name=PERSON,
        )
        self.run.rewinds_failures = mode == "correct" and settings.rewind_on_failure
        self.caller = Caller(self.run, settings.calls_per_lap) if mode == "ask" else None
        if self.caller:
            self.run.afterwards.append(self.caller.hear)
        self.device = "keyboard"
        self._settings, self._erased = settings, list[Erased]()
        self._header = self.run.header(self.rules.recorded_as or "record", settings.reaction_ms)
        self.labels = Labels(self._header)
        self._labels_sent = 0
        self._recorder: Recorder | None = None
        if self.teaches:
            self.run.listeners.append(self._record)
        self.foresight = Foresight(world)
        self.ghosts = Ghosts(self.run, {})
        self.run.listeners.append(lambda line: self.ghosts.hear(line))
        self._haunted = mode == "watch"
        if first := pinned or self.learner.best:
            self._swap_in(first)
        if self.learner.kept and not self.learner.shipped and mode != "drill":
            # The game may have been closed before its last labels were learnt.
            self._submit()

    @property
    def ready(self) -> bool:
        """Whether there is anyone to drive."""
        can_call = self.caller is None or self.caller.committee is not None
        has_policy = self.round > 0 or not (self.learner_drives or self.mode == "race")
        return self.trouble is None and has_policy and can_call

    @property
    def rival(self) -> Run | None:
        return self.ghosts.runs.get(self.round) if self.mode == "race" else None

    @property
    def lead_m(self) -> float:
        """Over the rival."""
        return (self.run.referee.laps - (self.rival or self.run).referee.laps) * self.track.length

    @property
    def race_is_over(self) -> bool:
        return any(run.referee.laps >= RACE_LAPS for run in (self.run, self.rival) if run)

    @property
    def learning(self) -> bool:
        return self._background.busy_with(self.folder)

    def outdated_by(self, settings: Settings) -> bool:
        """Whether it takes a new run, and so a new recording, to follow these settings."""
        return any(getattr(settings, s) != getattr(self._settings, s) for s in self.rules.settings)

    def begin(self, waited_s: float) -> None:
        """A countdown has ended."""
        self.run.wait(waited_s)
        self.run.set_speed(self._settings.dagger_speed if self.mode == "dagger" else self.run.speed)

    def toggle_ghosts(self) -> None:
        if self.driver:
            self._haunted = not self._haunted
            self._haunt()

    def erase(self) -> None:
        """Take the labels of the last five seconds out."""
        self._erased.append(Erased(max(self.run.ticks - ticks(ERASE_S), 0), self.run.ticks))
        self.run.tell(self._erased[-1])

    def abandon(self) -> None:
        """The person gave this try up, so none of it is learnt."""
        if self.run.ticks:
            self.run.tell(Erased(0, self.run.ticks))

    def unerase(self) -> bool:
        """Undo the last erasure, if there is one."""
        if not self._erased:
            return False
        self.run.tell(replace(self._erased.pop(), undo=True))
        return True

    def hear(self, news: News) -> None:
        """Take in the trainer's news. A new policy takes over without a restart."""
        if self.caller and news.committee and news.folder == self.folder:
            self.caller.committee = news.committee
        if news.folder == self.folder and news.kind in ("trained", "examined"):
            self.learner = self.folder.read()
            if news.kind == "trained" and not self._pinned:
                self._swap_in(self.learner.rounds[news.round - 1])

    def learn(self) -> None:
        """Retrain in the background, if there are new labels."""
        if self._recorder and self.labels.count != self._labels_sent and self.mode != "drill":
            self._labels_sent = self.labels.count
            self._submit()

    def close(self) -> None:
        self.caller = None
        if self._recorder and not self._recorder.closed:
            self.run.end()
            self._recorder.close()
        self.learn()

    def _submit(self) -> None:
        job = Job(self.folder, self.rules.method, self._seed)
        if self.caller:
            budget = self._settings.calls_per_lap
            job = Job(job.folder, job.method, job.seed, "committee", (self.track.spec,), budget)
        self._background.submit(job)

    def _swap_in(self, round_: Round) -> None:
        if self.learner_drives:
            self.run.policy = self.driver = load_policy(self.folder, round_).on(self.track)
            self.round = round_.round
            self._haunt()
            if self.run.ticks:
                self.run.tell(Swapped(self.round))
        elif self.mode == "race" and not self.run.ticks:
            self.round = round_.round
            self.ghosts = Ghosts(self.run, {self.round: load_policy(self.folder, round_)}, True)

    def _haunt(self) -> None:
        """The first round, and those just before the one that drives."""
        earlier = self.learner.rounds[: self.round - 1] if self._haunted else ()
        chosen = (*earlier[:1], *earlier[1 - GHOSTS :])
        self.ghosts = Ghosts(self.run, {r.round: load_policy(self.folder, r) for r in chosen})

    def _record(self, line: Line) -> None:
        if self.trouble:
            return
        try:
            self._recorder = self._recorder or self._begin()
            self._recorder.write(line)
        except (OSError, UserError) as error:
            self.trouble = f"Recording has stopped, and what came before is safe. {describe(error)}"
            return
        self.labels.add(line)
        if isinstance(line, Lapped):
            self.learn()

    def _begin(self) -> Recorder:
        self.folder.create(self.learner.design)
        self._recorder = Recorder(
            self.folder.home.recordings, replace(self._header, device=self.device)
        )
        self.folder.add_recording(self._recorder.path)
        if self.round:
            self._recorder.write(Swapped(self.round))
        return self._recorder


def _rule(mode: PlayMode, axes: int, beta: float, seed: int) -> Rule:
    if mode in ("correct", "ask"):
        return Takeover(axes)
    if mode == "dagger":
        return Mixture(beta, seed)
    return policy_drives if mode == "watch" else teacher_drives
