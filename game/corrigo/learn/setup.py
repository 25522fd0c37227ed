"""Who is taught, and where. The window's screens and the career pass this between them."""

from dataclasses import dataclass, field, replace

from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import Course, as_last_taught
from corrigo.learn.executors import Executor
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.base import Method
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.modes import play_mode
from corrigo.learn.pupil import Guest, Pupil
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Round
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.track import Track
from corrigo.world.state import State


@dataclass(frozen=True)
class Setup:
    store: LearnerStore
    config: PolicyConfig
    """What the learner is made with, if it does not exist yet."""
    track: Track
    more_tracks: tuple[Track, ...] = ()
    """The learner's troubles are sought on these too."""
    asked: RecipeChoice = field(default_factory=RecipeChoice)
    pinned: Round | None = None
    """A round that goes on driving, even after newer rounds have been fitted."""
    start: State | None = None
    is_examined_here: bool = False
    """Whether its rounds are examined on `track` alone, and not on all that it was taught on."""
    stops_when_clean: bool = True
    thorough: bool = False
    tags: tuple[tuple[str, str], ...] = ()
    imitation_only: bool = False
    """These four are passed on to `TeachingConfig`."""
    exam_laps: int | None = None
    """The laps of the exam that picks its best round, if that is to be shorter than usual."""
    guest: Guest | None = None
    """A driver that is taught in the learner's place. Then nothing is trained."""
    own_method: type[Method] | None = None
    """A user's method. It takes the place of the one that it derives from, and fits every round."""

    def __post_init__(self) -> None:
        for track in (self.track, *self.more_tracks):
            self.config.vehicle.require_room(track)

    def pupil(self) -> Pupil:
        return self.guest or LearnerTrainer(self.store, self.config)

    def method_of(self, mode: str) -> type[Method]:
        play, usual = play_mode(mode)
        return self.own_method if self.own_method and self.own_method.play == play else usual

    def teaching(self, method: Method) -> TeachingConfig:
        own = self.own_method
        return TeachingConfig(
            method,
            (self.track, *self.more_tracks),
            self.asked.applied_to(self.pupil().learner.recipe),
            exam_tracks=(self.track,) if self.is_examined_here else (),
            exam_laps=self.exam_laps or None,
            thorough=self.thorough,
            stops_when_clean=self.stops_when_clean,
            imitation_only=self.imitation_only,
            fitter=own() if own and not (isinstance(method, own) or method.trains_alone) else None,
            tags=self.tags,
        )

    @property
    def traffic(self) -> int:
        """The number of other vehicles: as asked for, or else as the learner was last taught."""
        return self.asked.applied_to(self.pupil().learner.recipe).randomization.traffic

    def with_traffic(self, count: int) -> Setup:
        varied = {**self.asked.randomization, "traffic": count}
        return replace(self, asked=replace(self.asked, randomization=varied))

    def catch_up(self, executor: Executor) -> None:
        """Fit and examine whatever is left, as when the game was closed straight after a lap."""
        trainer = LearnerTrainer(self.store, self.config)
        if not executor.job_for(self.store):
            teaching = as_last_taught(trainer, self.teaching(BehaviourCloning()))
            Course(trainer, teaching, executor=executor)
