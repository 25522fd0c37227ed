"""A person's run in the window: what is recorded, when it is learnt, and which policy drives."""

from collections.abc import Callable
from dataclasses import dataclass

from corrigo.drivers.driver import Teacher
from corrigo.drivers.policy import PolicyDriver, load_policy
from corrigo.errors import UserError, describe
from corrigo.learn.background import Background, Job, News
from corrigo.learn.labels import Labels
from corrigo.names import REACTION_MS, PlayMode
from corrigo.run.control import Rule, Takeover, policy_drives, teacher_drives
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.run.starts import USUAL, Variety
from corrigo.store.design import Design
from corrigo.store.folder import Folder
from corrigo.store.learner import Learner, Round
from corrigo.store.lines import PERSON, Lapped, Line, Swapped
from corrigo.store.recording import Recorder
from corrigo.tracks.track import Track
from corrigo.world.physics import World

RULES: dict[PlayMode, Callable[[], Rule]] = {
    "practise": lambda: teacher_drives,
    "record": lambda: teacher_drives,
    "correct": Takeover,
    "watch": lambda: policy_drives,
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
    ) -> None:
        folder, track, pinned = setup.folder, setup.track, setup.pinned
        self.mode, self.folder, self.track = mode, folder, track
        self.teaches = mode in ("record", "correct")
        self.learner_drives = mode in ("correct", "watch")
        self.learner = folder.read() if folder.exists() else Learner(design=setup.design)
        self.driver: PolicyDriver | None = None
        self.round = 0
        """The round whose policy drives, or 0 for none."""
        self.trouble: str | None = None
        """Why recording had to stop. The run must not go on."""
        self._background, self._seed, self._pinned = background, seed, pinned

        world = World(track, self.learner.design.vehicle)
        self.run = Run(
            world,
            setup.variety.start(world, Stream.PRACTICE.seed(seed)),
            RULES[mode](),
            teacher=None if mode == "watch" else person,
            teacher_name=PERSON,
        )
        self._header = self.run.header("correct" if mode == "correct" else "record", REACTION_MS)
        self.labels = Labels(self._header)
        self._labels_sent = 0
        self._recorder: Recorder | None = None
        if self.teaches:
            self.run.listeners.append(self._record)
        if self.learner_drives and (first := pinned or self.learner.best):
            self._swap_in(first)
        if self.learner.recordings and not self.learner.shipped:
            # The game may have been closed before its last labels were learnt.
            self._submit()

    @property
    def ready(self) -> bool:
        """Whether there is anyone to drive."""
        return self.trouble is None and (self.round > 0 or not self.learner_drives)

    @property
    def learning(self) -> bool:
        return self._background.busy_with(self.folder)

    def hear(self, news: News) -> None:
        """Take in the trainer's news. A new policy takes over without a restart."""
        if news.folder == self.folder and news.kind in ("trained", "examined"):
            self.learner = self.folder.read()
            if news.kind == "trained" and self.learner_drives and not self._pinned:
                self._swap_in(self.learner.rounds[news.round - 1])

    def learn(self) -> None:
        """Retrain in the background, if there are new labels."""
        if self._recorder and self.labels.count != self._labels_sent:
            self._labels_sent = self.labels.count
            self._submit()

    def close(self) -> None:
        if self._recorder and not self._recorder.closed:
            self.run.end()
            self._recorder.close()
        self.learn()

    def _submit(self) -> None:
        method = "takeover" if self.mode == "correct" else "bc"
        self._background.submit(Job(self.folder, method, self._seed))

    def _swap_in(self, round_: Round) -> None:
        self.run.policy = self.driver = load_policy(self.folder, round_).on(self.track)
        self.round = round_.round
        if self.run.ticks:
            self.run.tell(Swapped(self.round))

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
        self._recorder = Recorder(self.folder.home.recordings, self._header)
        self.folder.add_recording(self._recorder.path)
        if self.round:
            self._recorder.write(Swapped(self.round))
        return self._recorder
