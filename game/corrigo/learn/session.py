"""One teaching session, which the window and `teach` both advance a tick at a time.

They differ in three things. The teacher is a person, or a script. A round ends with a lap or a
set of episodes, or when its teacher time is up. And the window drives on while the trainer works.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import Teacher
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.labels import Labels
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.methods.base import Episode, Method, RoundContext
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.run.exam import Report
from corrigo.store.home import Home
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import PERSON, Line, Paced, Swapped
from corrigo.store.recording import Recorder
from corrigo.tracks.spec import TrackSpec
from corrigo.world.state import State


class Session:
    def __init__(
        self,
        store: LearnerStore | Home,
        teacher: Teacher,
        teaching: TeachingConfig,
        earlier: Iterable[Trajectory] = (),
    ) -> None:
        """On each track, runs start where the last of the `earlier` trajectories stopped.

        With a home for a `store`, the recordings are kept there and belong to no learner.
        """
        self.store, self.teacher, self.teaching = store, teacher, teaching
        self.starts: dict[TrackSpec, float | State] = {
            each.track.spec: each.progress % each.track.length for each in earlier
        }
        self.episode: Episode | None = None
        """The one under way. It is None between rounds, and once the method's have run out."""
        self.recordings: list[Path] = []
        self.labels: Labels | None = None
        """Of the episode under way, once it has begun to be recorded."""
        self._recorder: Recorder | None = None
        self._episodes: Iterator[Episode] = iter(())
        self._closed_labels, self._closed_s, self._driving_round = 0, 0.0, 0

    @property
    def label_count(self) -> int:
        """Of the whole session."""
        return self._closed_labels + (self.labels.count if self.labels else 0)

    @property
    def seconds(self) -> float:
        """The teacher time of the whole session."""
        return self._closed_s + (self.episode.run.seconds if self.episode else 0.0)

    def begin_round(
        self, learner: Learner, policy: Policy | None, plan: Any, driving_round: int = 0
    ) -> None:
        """Start the method's episodes or, if one is under way, give it the new policy."""
        self._context = RoundContext(
            self.teaching, self.teacher, learner, policy, plan, self.starts
        )
        self._driving_round = driving_round
        if not self.episode:
            self._begin_set()
            return
        self._method.carry_on(run := self.episode.run, self._context)
        if run.policy and self._recorder:
            run.tell(Swapped(driving_round))

    def tick(self) -> None:
        if self.episode:
            self.episode.run.tick()
            if self.episode.is_over:
                self.next_episode()

    def next_episode(self) -> None:
        self.close()
        self.episode = next(self._episodes, None)
        if self.episode and self._method.recorded_as:
            self.episode.run.listeners.append(self._record)

    def collect(
        self, learner: Learner, policy: Policy | None, plan: Any, report: Report
    ) -> list[Path]:
        """Spend one round's teacher time without a pause, and give its recordings."""
        began_s, had, allowed_s = self.seconds, len(self.recordings), self.teaching.round_seconds
        self.begin_round(learner, policy, plan, learner.newest.round if learner.newest else 0)
        while self.seconds - began_s < allowed_s - 1e-6:
            if not self.episode:
                self._begin_set()
            if not self.episode:
                raise UserError(f"{self._method.name} found nowhere to start a run.")
            self.tick()
            report((self.seconds - began_s) / allowed_s)
        self.close()
        return self.recordings[had:]

    def close(self) -> None:
        """End the episode under way."""
        episode, recorder = self.episode, self._recorder
        try:
            if episode and recorder and not recorder.closed:
                episode.run.end()
                recorder.close()
        finally:
            if episode and episode.run.last:
                track = episode.run.world.track
                self.starts[track.spec] = episode.run.last.state.progress % track.length
            self._closed_labels, self._closed_s = self.label_count, self.seconds
            self.episode = self._recorder = self.labels = None

    @property
    def _method(self) -> Method:
        """Until there is a policy, a method that needs one begins with a demonstration."""
        method = self.teaching.method
        return BehaviourCloning() if method.needs_policy and not self._context.policy else method

    def _begin_set(self) -> None:
        self._episodes = self._method.episodes(self._context)
        self.next_episode()
        self._context.sets_begun += 1

    def _record(self, line: Line) -> None:
        """The file is made at the first line, so that looking at a run leaves nothing behind."""
        if not self._recorder:
            self._open_recording()
        if self._recorder and self.labels and not self._recorder.closed:
            self._recorder.write(line)
            self.labels.add(line)

    def _open_recording(self) -> None:
        assert self.episode
        run, teacher, mode = self.episode.run, self.teacher, self._method.recorded_as or "record"
        header = run.header(mode, teacher.label_delay_ms, teacher.device)
        header = replace(header, tags=dict(self.teaching.tags) or UNSET)
        if isinstance(self.store, Home):
            self._recorder = Recorder(self.store.recordings, header)
        elif teacher.name == PERSON:
            self.store.create(self._context.learner.config)
            # A person's driving cannot be made again, so it joins the learner before its round.
            self._recorder = Recorder(self.store.home.recordings, header)
            self.store.add_growing(self._recorder.path)
        else:
            prefix = f"{self.store.name}-round-{self._context.number}"
            self._recorder = Recorder(self.store.scratch, header, prefix)
        self.labels = Labels(header)
        self.recordings.append(self._recorder.path)
        if run.policy and self._driving_round:
            self._record(Swapped(self._driving_round))
        if run.speed != 1:
            self._record(Paced(run.speed))
