"""Finding a corner that teaching has mended: the old round fails, and the new one gets through."""

from dataclasses import dataclass

import numpy as np

from corrigo.drivers.policy import Policy, load_policy
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.exam import Report
from corrigo.run.solo import Solos, Start, Stretch, Until
from corrigo.store.learners.learner import Round
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.physics import Failure, world_of
from corrigo.world.state import State, ticks

FINDING_MENDED = "Trying what it has learnt…"
EVERY_S = 1.5
MOST_STARTS = 32
LEAD_UP_S = (1.2, 4.5)
"""The old round must fail within this time of the start."""
LONGEST_S = 8.0
CLEAR_LENGTHS = 4
"""The new round must get this many vehicle lengths past the failure."""


@dataclass(frozen=True)
class Mended:
    """Both paths begin with the same state, and have a state for each tick."""

    track: Track
    failure: Failure
    old_round: int
    new_round: int
    before: list[State]
    after: list[State]


def find_mended(trainer: LearnerTrainer, old_number: int, report: Report) -> Mended | None:
    """Try both rounds from states that led up to the labels which only the newest has learnt."""
    learner = trainer.learner
    old, new = learner.rounds[old_number - 1], learner.rounds[-1]
    if new is old:
        return None
    old_policy, new_policy = (load_policy(trainer.store, round_) for round_ in (old, new))
    tried = _to_first_failure(old_policy, _starts(trainer, old)[:MOST_STARTS], LEAD_UP_S[1])
    failed = [each for each in tried if each.failure and len(each.states) >= ticks(LEAD_UP_S[0])]
    # A crash or a fall shows more than a stall does.
    failed.sort(key=lambda each: each.failure == "stall")
    again = _to_first_failure(new_policy, [(x.world, x.states[0]) for x in failed], LONGEST_S)
    for before, after in zip(failed, again, strict=True):
        clear_m = before.states[-1].progress + CLEAR_LENGTHS * before.world.vehicle.length_m
        past = np.flatnonzero(after.states.rows["progress"][:-1] >= clear_m)
        if before.failure and len(past):
            paths = list(before.states), list(after.states[: past[0]])
            return Mended(before.world.track, before.failure, old.round, new.round, *paths)
    return None


def _starts(trainer: LearnerTrainer, old: Round) -> list[Start]:
    """The first states of the recordings come first, as clips begin just before a trouble."""
    learnt = trainer.learner.ticks_of(old)
    found = []
    for each in trainer.dataset():
        first, labelled = learnt.get(each.name, 0), each.labels.labelled()
        if labelled[first:].any():
            states = [tick.state for tick in Recording(each.recording.path).ticks()]
            found += [
                (at - first, (world_of(each.track, trainer.config.vehicle), states[at]))
                for at in range(first, len(labelled), ticks(EVERY_S))
                if labelled[at : at + ticks(LEAD_UP_S[1])].any()
            ]
    return [start for _, start in sorted(found, key=lambda each: each[0])]


def _to_first_failure(policy: Policy, starts: list[Start], seconds: float) -> list[Stretch]:
    if not starts:
        return []
    return list(Solos(policy, starts, Until(1, seconds), keeps_paths=True).finish().stretches())
