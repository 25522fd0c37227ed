"""A session in the window: a person teaches, and the trainer works in the background."""

from dataclasses import dataclass, replace
from typing import Any

from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError, describe
from corrigo.learn import rounds
from corrigo.learn.analysis.mended import Mended, find_mended
from corrigo.learn.config import TeachingConfig
from corrigo.learn.methods.base import Method
from corrigo.learn.modes import play_mode
from corrigo.learn.session import Session
from corrigo.learn.worker import Job, Worker
from corrigo.run.control import teacher_drives
from corrigo.run.exam import alone
from corrigo.run.ghosts import Ghosts
from corrigo.run.loop import Run
from corrigo.run.randomization import NO_RANDOMIZATION, Randomization
from corrigo.store.home import Home
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Learner, Round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Erased
from corrigo.store.settings import Settings
from corrigo.tracks.track import Track
from corrigo.world.physics import world_of
from corrigo.world.state import State, ticks

ERASE_S = 5.0
READ_AHEAD_S = 5.0
GHOSTS = 3


@dataclass(frozen=True)
class Setup:
    """Who is taught, and where."""

    store: LearnerStore
    config: PolicyConfig
    """What the learner is made with, if it does not exist yet."""
    track: Track
    randomization: Randomization = NO_RANDOMIZATION
    pinned: Round | None = None
    """A round that drives whatever is learnt."""
    more_tracks: tuple[Track, ...] = ()
    """The learner's troubles are sought on these too."""
    start: State | None = None
    exam_tracks: tuple[Track, ...] = ()
    """Where its rounds are examined. The default is every track that it has been taught on."""
    drills_when_clean: bool = False
    """Whether drills go on to its closest calls when its practice was clean."""
    thorough: bool = False
    """As in `TeachingConfig`."""
    for_guest: bool = False
    """Whether nothing is trained. `store` then only lends its home and its name."""
    guest: Policy | None = None
    """The driver in that case, such as a user's function. A demonstration needs none."""
    tags: tuple[tuple[str, str], ...] = ()


class Live:
    """The window gives this input and draws it, and holds no rules of its own.

    A round ends with each lap, or when the method's set of episodes runs out.
    """

    def __init__(
        self,
        mode: str,
        setup: Setup,
        person: Teacher,
        worker: Worker,
        seed: int,
        settings: Settings,
    ) -> None:
        self.mode, self.store, self._setup = mode, setup.store, setup
        self.method = self.method_under(settings)
        self.teaches = self.method.recorded_as is not None
        self.learner = self._read_learner()
        self.policy: Policy | None = None
        self.round = 0
        """The round that `policy` is, or 0 for none."""
        self.plan: Any = None
        """What the method prepared for this round."""
        self.sets_done = 0
        self.finished = False
        """The method has found nothing left to teach that round."""
        self.problem = ""
        """Why the run cannot go on."""
        self._worker, self._pinned, self._erased = worker, setup.pinned, list[Erased]()
        self.mended: Mended | None = None
        """A corner that the last retraining has mended, until it has been shown."""
        self._ticks = 0
        self._planning: Job | None = None
        self._mending: Job | None = None
        self._labels_sent, self._shows_ghosts = 0, False
        tracks = setup.track, *setup.more_tracks
        self._teaching = TeachingConfig(
            self.method,
            tracks,
            seed,
            setup.randomization,
            exam_tracks=setup.exam_tracks,
            thorough=setup.thorough,
            tags=setup.tags,
        )
        self.session = Session(self._keeper, person, self._teaching)
        if setup.start:
            self.session.starts[setup.track.spec] = setup.start
        world = world_of(setup.track, self.learner.config.vehicle)
        self.run = Run(world, world.at_rest(0, 0), teacher_drives)
        """What is shown: the session's episode or, while there is none, the learner alone."""
        self.ghosts = Ghosts(self.run, {})
        if self.learner.kept and not self.learner.shipped and not self.job:
            # The game may have been closed before its last labels were learnt.
            worker.retrain(self.store, replace(self._teaching, method=play_mode("record")[1]()))
        self._next_round()

    def method_under(self, settings: Settings) -> Method:
        return play_mode(self.mode)[1].from_settings(settings)

    def _read_learner(self) -> Learner:
        return self.store.read() if self.store.exists() else Learner(config=self._setup.config)

    @property
    def _keeper(self) -> LearnerStore | Home:
        return self.store

    @property
    def ready(self) -> bool:
        """Whether an episode is under way."""
        return self.session.episode is not None

    @property
    def track(self) -> Track:
        return self.run.world.track

    @property
    def job(self) -> Job | None:
        """What the trainer is doing for this learner."""
        return self._worker.job_for(self.store)

    def tick(self) -> None:
        run, laps = self.run, len(self.run.referee.finished)
        if not self.ready:
            run.tick()
            return
        try:
            self.session.tick()
        except (OSError, UserError) as error:
            self.problem = f"Recording has stopped, and what came before is safe. {describe(error)}"
        self._ticks += 1
        if self._ticks % ticks(READ_AHEAD_S) == 0 and self.session.recordings:
            self._read_ahead()
        if not self.ready:
            self.sets_done += 1
        if not self.ready or len(run.referee.finished) > laps:
            if self.learn() and self.round:
                self._mending = self._worker.submit(find_mended, self.store, self.round)
            self._next_round()
        self._follow_session()

    def hear(self, job: Job) -> None:
        """Take in a job that has ended. A new policy takes over without a restart."""
        if job.store != self.store or job.work is rounds.read_ahead:
            return
        if job.error:
            self.problem = self.problem if self.ready else job.error
            return
        self.learner = self.store.read()
        if job is self._mending:
            self.mended = job.result
        elif job is self._planning and job.result[0]:
            number, self.plan = job.result
            self.round, self.finished = (
                number,
                self.method.is_finished(self.plan) and not self._setup.drills_when_clean,
            )
            if not self.finished:
                self._begin_round(self.learner.rounds[number - 1])
        elif not self.method.prepares:
            self._next_round()

    def learn(self) -> bool:
        """Retrain in the background if there are new labels, and say whether there were."""
        sent, self._labels_sent = self._labels_sent, self.session.label_count
        if sent != self._labels_sent:
            self._worker.retrain(self.store, self._teaching)
        return sent != self._labels_sent

    def toggle_ghosts(self) -> None:
        self._shows_ghosts = not self._shows_ghosts
        self._spawn_ghosts()

    def erase(self) -> None:
        """Take the labels of the last five seconds out."""
        self._erased.append(Erased(max(self.run.ticks - ticks(ERASE_S), 0), self.run.ticks))
        self.run.tell(self._erased[-1])

    def unerase(self) -> bool:
        """Undo the last erasure, if there is one."""
        if not self._erased:
            return False
        erased = self._erased.pop()
        self.run.tell(Erased(erased.first, erased.end, undo=True))
        return True

    def give_up(self) -> None:
        """End this try as a failure would, so that none of it is learnt and another follows."""
        if self.session.episode and self.run.ticks:
            self.run.tell(Erased(0, self.run.ticks))
            self.session.episode.given_up = True

    def close(self) -> None:
        self._worker.cancel(self._planning)
        self._worker.cancel(self._mending)
        try:
            self.session.close()
        finally:
            self.learn()

    def _read_ahead(self) -> None:
        if not (self.job or self._setup.for_guest):
            self._worker.submit(rounds.read_ahead, self.store, self._teaching)

    def _next_round(self) -> None:
        """Teaching works on the newest round, and everything else uses the best."""
        round_ = self._pinned or (self.learner.newest if self.teaches else self.learner.best)
        if not self.method.needs_policy:
            round_ = None
        if self.method.prepares:
            self._worker.cancel(self._planning)
            args = self._teaching, self._pinned
            self._planning = self._worker.submit(rounds.prepare_next, self.store, *args)
            if round_ and not self.ready:
                policy = load_policy(self.store, round_)
                self._show(alone(policy, self.run.world, self.run.world.at_rest(0, 0)))
        elif round_ and (round_.round != self.round or not self.ready):
            self._begin_round(round_)
        elif not self.ready and not self.method.needs_policy:
            self._begin_round(None)

    def _begin_round(self, round_: Round | None) -> None:
        self.policy = load_policy(self.store, round_) if round_ else None
        self.round = round_.round if round_ else 0
        self.session.begin_round(self.learner, self.policy, self.plan, self.round)
        self._follow_session()
        self._spawn_ghosts()

    def _follow_session(self) -> None:
        if self.session.episode and self.session.episode.run is not self.run:
            self._show(self.session.episode.run)

    def _show(self, run: Run) -> None:
        self.run, self._erased = run, []
        run.listeners.append(lambda line: self.ghosts.hear(line))
        self._spawn_ghosts()

    def _spawn_ghosts(self) -> None:
        """If they are wanted: round 1 and the last few rounds."""
        earlier = self.learner.rounds[: max(self.round - 1, 0)] if self._shows_ghosts else ()
        policies = {
            r.round: load_policy(self.store, r) for r in (*earlier[:1], *earlier[1 - GHOSTS :])
        }
        self.ghosts = Ghosts(self.run, policies)
