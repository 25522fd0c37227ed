"""A course of teaching: the one state machine behind the window, `teach` and everything else.

`rounds.teach` gives the order of its states. An executor takes the slow ones. While it does so in
the background, the collector goes on with the round before, so that nobody waits.

`_advance` moves to the next state and submits its job. `_hear` is called when that job has ended,
and advances again. Only in COLLECT is there no job: there `end_round` advances.
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

from msgspec import structs

from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError
from corrigo.learn import rounds
from corrigo.learn.collector import Collector
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.rules import rule_of
from corrigo.learn.executors import Executor, Inline, Job, Stages, Work, no_stages
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.base import Method, Starts
from corrigo.learn.methods.bc import BehaviourCloning, Editing, built_in
from corrigo.learn.pupil import Pupil
from corrigo.learn.rounds import CourseState, Preparation
from corrigo.names import METHODS
from corrigo.store.learners.learner import Round
from corrigo.store.learners.recipe import RecipeChoice, track_key
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording


class Course:
    """One pupil's teaching. The owner calls `tick` for as long as it likes, and then `finish`.

    Without a teacher it collects nothing, and only fits and examines what the learner has. If the
    method trains alone, it does so until the learner has all its rounds.
    """

    def __init__(
        self,
        pupil: Pupil,
        teaching: TeachingConfig,
        teacher: Teacher | None = None,
        executor: Executor | None = None,
        starts: Starts | None = None,
        pinned: Round | None = None,
    ) -> None:
        """A `pinned` round goes on driving, even after newer rounds have been fitted."""
        teacher = None if teaching.method.trains_alone else teacher
        self.pupil, self.learner, self.executor = pupil, pupil.learner, executor or Inline()
        self.collector = Collector(pupil, starts or {})
        self.state = CourseState.DONE
        self.job: Job | None = None
        """The slow step that is under way."""
        self.is_over = teacher is None
        """Whether the collecting has ended for good."""
        self.is_clean = False
        """Whether the method has found nothing left to teach the newest round."""
        self.problem = ""
        """Why there is nothing to drive, if a slow step has failed."""
        self._pinned, self._round_began_s = pinned, 0.0
        self._fitted_count = 0
        """How many of the collector's recordings have been given to a fit."""
        # An earlier course may have been closed before its last labels were learnt.
        self._fit_is_due = teaching.rounds is None or teacher is None
        self._steps = rounds.teach(self._goes_on)
        self._follow(teaching, teacher)
        self._advance()

    @property
    def method(self) -> Method:
        return self.teaching.method

    @property
    def progress(self) -> float:
        """How near the course is to the first of its limits, from 0 to 1."""
        collector, limits = self.collector, self.teaching.limits
        laps = collector.episode.run.referee.laps if collector.episode else 0.0
        seconds = collector.seconds + 1e-6
        return max(laps / limits.laps, seconds / limits.seconds, collector.sets_done / limits.sets)

    def tick(self) -> None:
        """Advance the episode under way by one tick, and end the round if it is over."""
        collector = self.collector
        ended_lap_or_set = collector.tick()
        if self.progress >= 1:
            self.finish()
        elif self._is_timed and self._round_progress >= 1:
            collector.close()
            self.end_round()
        elif not self._is_timed and ended_lap_or_set and collector.recordings:
            self.end_round()
        if not (collector.episode or self.is_over or self.is_clean) and collector.is_in_round:
            collector.begin_set()

    def complete(self, stage: Stages = no_stages) -> None:
        """Tick to the end of the course. This is for a scripted teacher and an inline executor."""
        number, report = 0, no_stages("")
        while self.state is not CourseState.DONE:
            if not self.collector.episode:
                raise UserError(f"{self.method.name} found nowhere to start a run.")
            if number != self._number:
                number, report = self._number, stage(self._title(CourseState.COLLECT))
            report(max(self._round_progress, self.progress))
            self.tick()

    def end_round(self) -> None:
        """Fit what has been collected: now, or after the slow step that is under way."""
        self._fit_is_due = True
        self.collector.note_superseded()
        if self.state is CourseState.COLLECT:
            self._advance()

    def change(self, method: Method, teacher: Teacher) -> None:
        """Go on with other options of the method, or another reaction time, in a new recording."""
        self.collector.close(resume=not self.method.prepares)
        self._follow(replace(self.teaching, method=method), teacher)
        self._take_up_newest()
        self._fit_is_due = True
        # A plan that is still being made is for the old options.
        if self.state in (CourseState.PREPARE, CourseState.COLLECT):
            self._skip_state()

    def finish(self) -> None:
        """Stop collecting. What has been collected is still fitted and examined."""
        if self.is_over:
            return
        self.is_over, self._fit_is_due = True, bool(self.collector.recordings)
        try:
            self.collector.close()
        finally:
            # If nothing was recorded, a job that has not begun is left to a later course.
            can_wait = not self._fit_is_due and self.job and self.executor.is_waiting(self.job)
            if self.state in (CourseState.PREPARE, CourseState.COLLECT) or can_wait:
                self._skip_state()

    def on_fitted(self, round_: Round) -> None:
        """A new round has been kept. This is for a subclass to listen to."""

    def _follow(self, teaching: TeachingConfig, teacher: Teacher | None) -> None:
        """Adopt this teaching, suited to the teacher, and forget any earlier plan."""
        if teacher or teaching.method.trains_alone:
            focus = tuple(track_key(track.spec) for track in teaching.tracks)
            recipe = structs.replace(teaching.recipe, focus=focus)
            method = teaching.method.suited_to(teacher, recipe) if teacher else teaching.method
            teaching = replace(teaching, method=method, recipe=recipe)
        self.teaching, self.teacher = teaching, teacher
        self._prepared: Preparation | None = None

    @property
    def _number(self) -> int:
        """The number that the next round will get."""
        return len(self.learner.rounds) + 1

    @property
    def _is_timed(self) -> bool:
        return self.teaching.round_seconds < math.inf

    @property
    def _round_progress(self) -> float:
        return (self.collector.seconds - self._round_began_s + 1e-6) / self.teaching.round_seconds

    @property
    def _is_complete(self) -> bool:
        return self._number > (self.teaching.rounds or math.inf)

    @property
    def _collects(self) -> bool:
        return not (self.is_over or self._is_complete)

    def _goes_on(self) -> bool:
        return self._collects or (self._fit_is_due and not self._is_complete)

    def _skip_state(self) -> None:
        self.executor.cancel(self.job)
        self._advance()

    def _advance(self) -> None:
        """Go on to the next state that has something to do."""
        self.job = None
        while True:
            self.state = next(self._steps)
            self._take_up_newest()
            if self.state is CourseState.DONE:
                return
            if self.state is CourseState.COLLECT and self._collects and not self._fit_is_due:
                return
            if work := self._work_for(self.state):
                self.job = Job(self._title(self.state), work, self.pupil.store, self._hear)
                self.executor.submit(self.job)
                return

    def _work_for(self, step: CourseState) -> Work | None:
        """The slow work of this step, unless there is none to do."""
        if step is CourseState.PREPARE:
            return self._preparing()
        if step is CourseState.FIT:
            return self._fitting()
        return self._examining() if step is CourseState.EXAMINE else None

    @property
    def _trainer(self) -> LearnerTrainer | None:
        """The pupil, unless it is a guest or a shipped sample, which are never trained."""
        pupil = self.pupil
        return pupil if isinstance(pupil, LearnerTrainer) and not self.learner.shipped else None

    def _preparing(self) -> Work | None:
        if not (self._collects and self.method.prepares):
            return None
        is_ready = self._prepared and _same(self._prepared.round, self._round_to_drive)
        if is_ready or not (self._round_to_drive or self.pupil.policy(None, self.teaching)):
            return None
        return partial(
            rounds.prepare, self.pupil, self.teaching, self._pinned or self._taught_round
        )

    def _fitting(self) -> Work | None:
        was_due, self._fit_is_due = self._fit_is_due, False
        trainer, teaching, recordings = self._trainer, self.teaching, self.collector.recordings
        if not (trainer and was_due) or self._is_complete:
            return None
        fresh = [x for x in recordings[self._fitted_count :] if x.parent == trainer.store.scratch]
        self._fitted_count = len(recordings)
        if not (self.learner.kept or fresh or teaching.rounds):
            return None
        if self.teacher and not recordings:
            # An earlier course left these labels, so they are fitted as it would have done.
            teaching = as_last_taught(trainer, teaching)
        return partial(rounds.fit, trainer, teaching, len(self.learner.recordings), fresh)

    def _examining(self) -> Work | None:
        is_due = self.teaching.exam_laps != 0 and not all(x.exam for x in self.learner.rounds)
        return partial(self._trainer.examine, self.teaching) if self._trainer and is_due else None

    def _hear(self, job: Job) -> None:
        if job.error and not self.collector.episode:
            self.problem = job.error
        elif isinstance(job.result, Preparation):
            self._prepared = job.result
        elif isinstance(job.result, Round):
            self._fit_is_due |= self.method.trains_alone
            self.on_fitted(job.result)
        self._advance()

    @property
    def _round_to_drive(self) -> Round | None:
        """Teaching works on the newest round, and everything else uses the best."""
        return self._pinned or self._taught_round or self._usual_round

    @property
    def _usual_round(self) -> Round | None:
        return self.learner.newest if self.method.labels else self.learner.best

    @property
    def _taught_round(self) -> Round | None:
        """Under `imitation_only`, the round that drives in place of a fine-tuned one."""
        is_barred = self.teaching.imitation_only and (x := self._usual_round) and x.is_finetuned
        return self.learner.best_taught if is_barred else None

    def _take_up_newest(self) -> None:
        """Hand the round that is to drive to the collector, as soon as that round is ready."""
        self.learner, collector, method = self.pupil.learner, self.collector, self.method
        if not (self._collects and self.teacher):
            return
        if self._is_timed and self.state is not CourseState.COLLECT:
            return
        unprepared = Preparation(self._round_to_drive if method.needs_policy else None, None)
        round_, plan = self._prepared or unprepared
        if collector.is_in_round and _same(round_, collector.round) and plan is collector.plan:
            return
        policy = self.pupil.policy(round_, self.teaching) if method.needs_policy else None
        # Without a policy, a timed course begins with a demonstration. Any other waits for one.
        if method.needs_policy and not (policy or self._is_timed):
            return
        if policy and method.prepares and not self._prepared:
            return
        self._round_began_s = collector.seconds
        self.is_clean = self.teaching.stops_when_clean and method.is_finished(plan)
        collector.begin_round(self.teaching, self.teacher, round_, policy, plan, self.is_clean)

    def _title(self, step: CourseState) -> str:
        number = self._number - 1 if step is CourseState.EXAMINE else self._number
        return f"Round {number}: {step.value.lower()}" if self.teaching.rounds else f"{step.value}…"


def as_last_taught(trainer: LearnerTrainer, teaching: TeachingConfig) -> TeachingConfig:
    """The teaching with the learner's own recipe, and the method of its newest recording.

    If the teaching has a user's method, that still does the fitting.
    """
    learner, given, name = trainer.learner, teaching.method, BehaviourCloning.name
    with suppress(UserError, OSError, IndexError):
        name = rule_of(Recording(trainer.store.home.recordings / learner.kept[-1]).header).method
    fitter = given if given.labels and not built_in(given.name) else teaching.fitter
    return replace(teaching, method=METHODS[name](), recipe=learner.recipe, fitter=fitter)


def retrain_after_edit(
    store: LearnerStore,
    executor: Executor,
    asked: RecipeChoice | None = None,
    own_method: Method | None = None,
) -> None:
    """Give the learner a round by its own recipe, if taking something back changed its labels."""
    trainer = LearnerTrainer(store)
    recipe = (asked or RecipeChoice()).applied_to(trainer.learner.recipe)
    Course(trainer, TeachingConfig(Editing(), (), recipe, fitter=own_method), executor=executor)


def teach(
    pupil: Pupil,
    teaching: TeachingConfig,
    teacher: Teacher | None = None,
    stage: Stages = no_stages,
    starts: Starts | None = None,
) -> Course:
    """Take a whole course here and now. Runs start where the last one on their track stopped."""
    if teacher and starts is None:
        driven = [each for each in pupil.dataset() if each.ticks]
        starts = {x.track.spec: x.state(x.ticks - 1).progress % x.track.length for x in driven}
    course = Course(pupil, teaching, teacher, Inline(stage), starts)
    course.complete(stage)
    return course


def _same(one: Round | None, other: Round | None) -> bool:
    """Whether the two have the same number. `==` would fail once one has been examined."""
    return (one and one.round) == (other and other.round)
