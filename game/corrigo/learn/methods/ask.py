"""A kind of EnsembleDAgger (Menda and others, 2019): the policy calls for help when in doubt.

Its doubt is the disagreement of an ensemble of quick copies, which agree only where it has labels.
It teaches no better than demonstrations do, so the window does not put it forward.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from corrigo.drivers.policy import NetworkPolicy, Policy
from corrigo.learn.analysis.troubles import search_starts
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import ANSWERS
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.learn.pupil import Pupil
from corrigo.names import CALLS_PER_LAP
from corrigo.run.control import Intervention
from corrigo.run.exam import Report, part_of
from corrigo.run.loop import Run
from corrigo.run.prediction import PredictedRollout
from corrigo.run.seeds import Stream
from corrigo.run.solo import Solos
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.lines import Called
from corrigo.store.settings import Settings
from corrigo.tracks.track import Track
from corrigo.world.physics import World
from corrigo.world.state import TICK_S, State, ticks

MEMBERS = 4
SEARCH_LAPS = 2
STEERING_WEIGHT = 0.8
SMOOTHING_S = 0.12
DOOMED = 2.0
"""The doubt of a policy whose path ends in a failure, or goes nowhere."""
CALL_S = (3.0, 4.0)
"""A call lasts while the doubt does, within this range of game time."""
REST_S = 1.0
SLOW_SPEED = 0.6


@dataclass(frozen=True)
class Ensemble:
    members: tuple[Policy, ...]
    threshold: float = 1.0
    """The disagreement at which the policy calls."""

    def disagreement(self, track: Track, state: State) -> float:
        first = self.members[0]
        seen = first.config.sensor.pack(first.on(track).observe(state))
        steering, throttle = np.std([member(seen) for member in self.members], axis=0)
        return float(STEERING_WEIGHT * steering + (1 - STEERING_WEIGHT) * throttle)


@dataclass(frozen=True)
class Ask(Method):
    name = "ask"
    full_name = "DAgger on call"
    labels = ANSWERS
    play = PlayMode(
        "ask",
        "On call",
        "it asks when in doubt",
        "The learner {drives}. Where it is in doubt, the game slows and it calls. "
        "Take over until the call ends.",
        (("← → ↑ ↓", "take over"), ("E", "erase 5 s")),
        in_menu=False,
    )

    calls_per_lap: int = CALLS_PER_LAP

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(calls_per_lap=settings.calls_per_lap)

    def prepare(
        self, policy: Policy, pupil: Pupil, teaching: TeachingConfig, seed: int, report: Report
    ) -> Ensemble:
        """The threshold is set so that some practice laps would use up the budget of calls."""
        ensemble = train_ensemble(policy, pupil.dataset(), seed, report)
        starts = search_starts(policy, teaching, SEARCH_LAPS, seed)
        disagreements = [
            ensemble.disagreement(each.world.track, state)
            for each in Solos(policy, starts, keeps_paths=True).finish().stretches()
            for state in each.states
        ]
        return replace(ensemble, threshold=_peak(disagreements, self.calls_per_lap * len(starts)))

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        for world, start, seconds in context.turns():
            gate = QueryGate(world, self.calls_per_lap, context.plan)
            yield Episode(context.run(world, start, Intervention(), prediction=gate), seconds)

    def carry_on(self, episode: Episode, context: RoundContext) -> bool:
        if isinstance(episode.run.prediction, QueryGate):
            episode.run.prediction.ensemble = context.plan
        return super().carry_on(episode, context)


def train_ensemble(policy: Policy, dataset: Dataset, seed: int, report: Report) -> Ensemble:
    """The members learn the policy's actions, because noisy labels make them disagree everywhere.

    Large first weights and no decay leave them far apart wherever nothing holds them together.
    """
    from corrigo.learn.training.supervised import defaults_for, fit

    sensor = policy.config.sensor
    config = PolicyConfig(policy.config.vehicle, sensor, sensor.default_model, "mse")
    samples, usual = dataset.samples(), defaults_for(config)
    samples = replace(samples, labels=policy.actions(samples.seen))
    quick = replace(usual, steps=usual.steps // 3, weight_decay=(0, 0), first_gain=3.0)
    fits = (
        fit(config, samples, Stream.PRACTICE.seed(seed, i), part_of(report, i, MEMBERS), quick)
        for i in range(MEMBERS)
    )
    return Ensemble(tuple(NetworkPolicy(config, each.weights) for each in fits))


class QueryGate(PredictedRollout):
    """Decides when to call, at most `budget` times a lap.

    The doubt is taken at the far end of the policy's path, so that help has time to come.
    """

    def __init__(self, world: World, budget: int, ensemble: Ensemble) -> None:
        super().__init__(world)
        self.ensemble, self.calls_left, self.calling = ensemble, budget, False
        self._budget = budget
        self._level, self._since, self._laps = 0.0, 0, 0

    @property
    def doubt(self) -> float:
        """It calls at 1."""
        return self._level / self.ensemble.threshold

    @property
    def warning(self) -> bool:
        return self.calling

    def follow(self, run: Run) -> None:
        super().follow(run)
        if self._laps != len(run.referee.finished):
            self._laps, self.calls_left = len(run.referee.finished), self._budget
        end, ensemble = self.path[-1], self.ensemble
        doomed = bool(self.failure) or self.stuck
        disagreement = ensemble.disagreement(run.world.track, end)
        self._level = _smoothed(
            self._level, max(disagreement, DOOMED * ensemble.threshold if doomed else 0)
        )
        self._since += 1
        if self.calling:
            if self._since >= ticks(CALL_S[1] if self.doubt >= 1 else CALL_S[0]):
                self._call(run, False)
        elif self.doubt >= 1 and self.calls_left and self._since >= ticks(REST_S):
            self.calls_left -= 1
            self._call(run, True)

    def _call(self, run: Run, calling: bool) -> None:
        self.calling, self._since = calling, 0
        run.tell(Called(calling))
        run.set_speed(SLOW_SPEED if calling else 1.0)


def _smoothed(level: float, disagreement: float) -> float:
    return level + (disagreement - level) * TICK_S / SMOOTHING_S


def _peak(disagreements: Sequence[float], calls: int) -> float:
    """The level that this many separate peaks of the smoothed disagreement reach."""
    levels = np.array([*itertools.accumulate(disagreements, _smoothed, initial=0.0)])
    apart, peak = ticks(CALL_S[0] + REST_S), 0.0
    for _ in range(calls):
        at = int(levels.argmax())
        peak = float(levels[at]) or peak
        levels[max(at - apart, 0) : at + apart] = 0
    return max(peak, 1e-3)
