"""Collecting labels: running a method's episodes a tick at a time, and recording them."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import UNSET, structs

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Teacher
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.labels import Labels
from corrigo.learn.methods.base import Episode, Method, RoundContext, Starts
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.pupil import Pupil
from corrigo.store.learners.learner import Round
from corrigo.store.lines import Line, Paced, Swapped
from corrigo.store.recording import Recorder


class Collector:
    """Runs the episodes that a method gives. One call of its `episodes` gives a "set" of them."""

    def __init__(self, pupil: Pupil, starts: Starts) -> None:
        self._pupil, self._starts = pupil, starts
        self.episode: Episode | None = None
        """The episode under way. There is none between rounds, or once a set has run out."""
        self.round: Round | None = None
        self.policy: Policy | None = None
        self.plan: Any = None
        """The round that is being taught, its policy, and what the method prepared for it."""
        self.is_in_round = False
        self.sets_done = 0
        self.recordings: list[Path] = []
        self.labels: Labels | None = None
        """The labels of the episode under way, once it has begun to be recorded."""
        self._driving: Round | None = None
        """The round at the wheel. It is older than `round` while a clip is being finished."""
        self._recorder: Recorder | None = None
        self._episodes: Iterator[Episode] = iter(())
        self._closed_labels, self._closed_s, self._labels_at_start = 0, 0.0, 0

    @property
    def label_count(self) -> int:
        """How many labels it has collected in all its rounds."""
        return self._closed_labels + (self.labels.count if self.labels else 0)

    @property
    def seconds(self) -> float:
        """The teacher time of all its rounds."""
        return self._closed_s + (self.episode.run.seconds if self.episode else 0.0)

    def begin_round(
        self,
        teaching: TeachingConfig,
        teacher: Teacher,
        round_: Round | None,
        policy: Policy | None,
        plan: Any,
        is_clean: bool = False,
    ) -> None:
        """Teach this policy from now on. An episode under way goes on. `is_clean` starts none."""
        learner = self._pupil.learner
        # Tries that have not been learnt count too, so that a restart has other gusts.
        unlearnt = len(learner.recordings) - len(learner.rounds[-1].ticks if learner.rounds else ())
        seeds = itertools.count(2 * unlearnt)
        self._context = RoundContext(teaching, teacher, learner, policy, plan, self._starts, seeds)
        self.round, self.policy, self.plan, self.is_in_round = round_, policy, plan, True
        self._labels_at_start = self.label_count
        self._episodes = iter(()) if is_clean else self._next_set()
        if not self.episode:
            self._next_episode()
        elif self._method.carry_on(self.episode, self._context):
            self._driving = round_
            if round_ and self._recorder:
                self.episode.run.tell(Swapped(round_.round))

    def begin_set(self) -> None:
        self._episodes = self._next_set()
        self._next_episode()

    def note_superseded(self) -> None:
        """A round has ended. If it had labels, a newer policy is on its way."""
        if self.is_in_round:
            self._context.is_superseded = self.label_count != self._labels_at_start

    def tick(self) -> bool:
        """Tick the episode. Give whether that has ended a lap, or the last episode of a set."""
        if not (episode := self.episode):
            return False
        laps = len(episode.run.referee.finished)
        episode.run.tick()
        if episode.is_over:
            self._next_episode()
            if not self.episode:
                self.sets_done += 1
        has_lapped = len(episode.run.referee.finished) > laps
        return not self.episode or (has_lapped and self._method.fits_each_lap)

    def close(self, resume: bool = False) -> None:
        """End the round. With `resume`, the next one goes on from the very state of this one."""
        run, self.is_in_round = self.episode.run if self.episode else None, False
        self._end_episode()
        if run and resume:
            self._starts[run.world.track.spec] = run.state

    @property
    def _method(self) -> Method:
        """Until there is a policy, a method that needs one begins with a demonstration."""
        method = self._context.teaching.method
        return BehaviourCloning() if method.needs_policy and not self.policy else method

    def _next_set(self) -> Iterator[Episode]:
        episodes = self._method.episodes(replace(self._context))
        self._context.sets_begun += 1
        return episodes

    def _next_episode(self) -> None:
        self._end_episode()
        self.episode, self._driving = next(self._episodes, None), self.round
        if self.episode and self._method.labels:
            self.episode.run.listeners.append(self._record)

    def _end_episode(self) -> None:
        episode, recorder = self.episode, self._recorder
        try:
            if episode and recorder and not recorder.closed:
                episode.run.end()
                recorder.close()
        finally:
            if episode and episode.run.last:
                track = episode.run.world.track
                self._starts[track.spec] = episode.run.last.state.progress % track.length
            self._closed_labels, self._closed_s = self.label_count, self.seconds
            self.episode = self._recorder = self.labels = None

    def _record(self, line: Line) -> None:
        """The file is made at the first line, so that looking at a run leaves nothing behind."""
        if not self._recorder:
            self._open_recording()
        if self._recorder and self.labels and not self._recorder.closed:
            self._recorder.write(line)
            self.labels.add(line)

    def _open_recording(self) -> None:
        assert self.episode
        assert self._method.labels
        run, teacher, teaching = self.episode.run, self._context.teacher, self._context.teaching
        header = structs.replace(
            run.header(self._method.labels.mode, teacher.label_delay_ms, teacher.device),
            tags=dict(teaching.tags) or UNSET,
            plain=teaching.recipe.is_plain,
        )
        self._recorder, self.labels = self._pupil.recorder(header, teaching), Labels(header)
        self.recordings.append(self._recorder.path)
        if run.policy and self._driving:
            self._record(Swapped(self._driving.round))
        if run.speed != 1:
            self._record(Paced(run.speed))
