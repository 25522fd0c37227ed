"""What the HUD shows, from a live run or from a moment of a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from corrigo.career.co_driving import Meter
from corrigo.learn.analysis.troubles import TroubleSearch
from corrigo.learn.data.timeline import Timeline
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.methods.ask import QueryGate
from corrigo.learn.methods.base import Episode
from corrigo.run.control import Handover
from corrigo.run.loop import Run
from corrigo.store.lines import PERSON, Control, Tick
from corrigo.ui.draw.theme import INK, PAINTS, Colour
from corrigo.world.referee import Lap
from corrigo.world.state import State


@dataclass(frozen=True)
class Dash:
    state: State
    last: Tick | None
    laps: Sequence[Lap]
    """The finished laps, then the lap under way."""
    has_learner: bool
    teacher: str = PERSON
    only_labels: bool = False
    calling: bool = False
    paint: Colour = INK.learner
    is_replay: bool = False
    practice: Sequence[Lap] = ()
    """During a short clip, the laps that this round drove alone. The per-lap rates use these."""
    has_traffic: bool = False
    counts_takeovers: bool = True

    @classmethod
    def of_run(cls, course: InteractiveTeaching, episode: Episode | None = None) -> Dash:
        """`episode` is the one on screen, which may be over."""
        run = episode.run if episode else course.run
        is_clip = episode and episode.title and isinstance(course.collector.plan, TroubleSearch)
        return cls(
            run.state,
            run.last,
            [*run.referee.finished, run.referee.lap],
            run.policy is not None,
            only_labels=bool(course.method.labels and course.method.labels.only_watches),
            calling=isinstance(run.prediction, QueryGate) and run.prediction.calling,
            paint=PAINTS[course.learner.paint],
            practice=course.collector.plan.laps if is_clip else (),
            has_traffic=run.traffic > 0,
            counts_takeovers=not (is_clip or isinstance(run.rule, Handover)),
        )

    @classmethod
    def of_driver(cls, run: Run, paint: Colour = INK.learner) -> Dash:
        """The figures of a plain `Run`, as in a race or a `Monitor`."""
        laps = [*run.referee.finished, run.referee.lap]
        return cls(
            run.state, run.last, laps, run.policy is not None, run.teacher_name, paint=paint,
            has_traffic=run.traffic > 0, counts_takeovers=not isinstance(run.rule, Meter),
        )  # fmt: skip

    @classmethod
    def of_moment(cls, timeline: Timeline, at: int) -> Dash:
        tick, header = timeline.ticks[at], timeline.header
        return cls(
            tick.state,
            tick,
            timeline.laps(at),
            tick.policy is not None,
            teacher=header.teacher,
            only_labels=timeline.labels.rule.only_watches,
            is_replay=True,
            has_traffic=header.traffic > 0,
        )

    @property
    def control(self) -> Control:
        if self.last:
            return self.last.control
        return (0.0, 0.0) if self.has_learner else (1.0, 1.0)

    @property
    def colour(self) -> Colour:
        """The learner's own paint, which turns orange while the person has control."""
        return self.paint.mix(INK.person, max(self.control))

    def recent_rate(self, kind: str) -> str:
        """Per lap: over the practice laps, else the last three finished, else this one so far."""
        laps = self.practice or self.laps[-4:-1] or self.laps
        rate = fmean(lap.counts[kind] for lap in laps)
        return f"{rate:.2f}" if 0 < rate < 0.095 else f"{rate:.1f}"
