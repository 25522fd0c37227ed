"""Finding a corner that teaching has mended, and making sure that it was the teaching.

Any two trainings differ, and one may happen to get through where the other fails. So a corner
counts only if it was taught, if the old round often fails there and the new one seldom, and if a
control that is trained on the old labels from another seed still fails there.
"""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.learn.analysis.troubles import nearby_start
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.samples import Labelled, samples_of
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.exam import Report
from corrigo.run.solo import Solos, Start, Stretch, Until
from corrigo.store.learners.learner import Round
from corrigo.store.recording import Recording
from corrigo.tracks.track import Track
from corrigo.world.physics import Failure, world_of
from corrigo.world.state import State, ticks

FINDING_MENDED = "Trying it out…"
EVERY_S = 1.5
MOST_STARTS, MOST_CORNERS, TRIES = 32, 4, 30
LEAD_UP_S = (1.2, 4.5)
"""The old round must fail between these two times after the start."""
LONGEST_S = 8.0
CLEAR_LENGTHS = 4
"""A try gets through if it comes this many vehicle lengths past the failure."""
TAUGHT_LENGTHS = 4
"""A corner was taught if there is a new label within this many lengths before the failure."""
CHANCE = 0.001
"""The p-value below which the new round counts as failing less than the old one and the control."""


@dataclass(frozen=True)
class Mended:
    """Both paths begin with the same state, and have a state for each tick."""

    track: Track
    failure: Failure
    old_round: int
    new_round: int
    before: list[State]
    after: list[State]
    old_failures: int
    new_failures: int
    tries: int = TRIES


def find_mended(trainer: LearnerTrainer, old_number: int, report: Report) -> Mended | None:
    """Try both rounds from states that led up to the labels which only the newest has learnt."""
    learner = trainer.learner
    old, new = learner.rounds[old_number - 1], learner.newest
    if not new or new is old:
        return None
    old_policy, new_policy = (load_policy(trainer.store, round_) for round_ in (old, new))
    dataset = trainer.dataset()
    taught = dataset.labels_after(learner.ticks_of(old))
    starts = _starts(trainer, taught, learner.ticks_of(old))[:MOST_STARTS]
    tried = _to_first_failure(old_policy, starts, LEAD_UP_S[1])
    failed = [x for x in tried if x.failure and len(x.states) >= ticks(LEAD_UP_S[0])]
    # A crash or a fall shows more than a stall does.
    failed = sorted(
        (x for x in failed if _was_taught(x, taught)), key=lambda x: x.failure == "stall"
    )
    again = _to_first_failure(new_policy, [(x.world, x.states[0]) for x in failed], LONGEST_S)
    pairs = [(x, y) for x, y in zip(failed, again, strict=True) if _ticks_past(y, x)]
    control = cache(lambda: _control(trainer, dataset, old, report))
    for before, after in pairs[:MOST_CORNERS]:
        rng = random.Random(f"mended {old.round}")
        starts = [nearby_start(before.world, before.states[0], rng) for _ in range(TRIES)]
        olds, news = (_failures(policy, starts, before) for policy in (old_policy, new_policy))
        if not (before.failure and _is_fewer(news, olds)):
            continue
        if _is_fewer(news, _failures(control(), starts, before)):
            paths = list(before.states), list(after.states[: _ticks_past(after, before)])
            track = before.world.track
            return Mended(track, before.failure, old.round, new.round, *paths, olds, news)
    return None


def _is_fewer(failures: int, than: int) -> bool:
    # The window imports this module, and only the trainer's process needs this slow import.
    from scipy.stats import fisher_exact

    table = [[failures, TRIES - failures], [than, TRIES - than]]
    return 2 * failures <= than and bool(fisher_exact(table, "less").pvalue < CHANCE)


def _control(trainer: LearnerTrainer, dataset: Dataset, old: Round, report: Report) -> Policy:
    """The old round's labels, learnt from another seed.

    A round that cannot be retrained from its labels, such as a user's own, is its own control.
    """
    from corrigo.learn.training.supervised import fit

    if old.is_finetuned or old.mixture or not old.labels or trainer.config.model == "own":
        return load_policy(trainer.store, old)
    learnt, parts = trainer.learner.ticks_of(old), dataset.labels_after({})
    for part in parts:
        known = learnt.get(part.trajectory.name, 0)
        part.labels[known:], part.approved[known:] = np.nan, False
    recipe = old.recipe or trainer.learner.recipe
    samples = samples_of([x for x in parts if x.trajectory.name in learnt], recipe)
    return NetworkPolicy(
        trainer.config, fit(trainer.config, samples, recipe.seed + 1, report).weights
    )


def _was_taught(failed: Stretch, taught: list[Labelled]) -> bool:
    track, reach_m = failed.world.track, TAUGHT_LENGTHS * failed.world.vehicle.length_m
    for part in (each for each in taught if each.trajectory.track.spec == track.spec):
        before_m = failed.states[-1].progress - part.trajectory.columns("progress")[part.labelled]
        if (before_m % track.length < reach_m).any():
            return True
    return False


def _ticks_past(tried: Stretch, failed: Stretch) -> int:
    """When the try got clear of the place of this failure, or 0 if it did not."""
    clear_m = failed.states[-1].progress + CLEAR_LENGTHS * failed.world.vehicle.length_m
    return int(np.argmax(tried.states.rows["progress"][:-1] >= clear_m)) if tried.states[1:] else 0


def _failures(policy: Policy, starts: list[Start], failed: Stretch) -> int:
    """How many of these tries fail before they are past the place of this failure."""
    tries = _to_first_failure(policy, starts, LONGEST_S)
    return sum(bool(each.failure) and not _ticks_past(each, failed) for each in tries)


def _starts(trainer: LearnerTrainer, taught: list[Labelled], learnt: dict[str, int]) -> list[Start]:
    """The first states of the recordings come first, as clips begin just before a trouble."""
    found = []
    for part in (each for each in taught if each.labelled.any()):
        trajectory, labelled = part.trajectory, part.labelled
        states = [tick.state for tick in Recording(trajectory.recording.path).ticks()]
        world = world_of(trajectory.track, trainer.config.vehicle)
        first = learnt.get(trajectory.name, 0)
        found += [
            (at - first, (world, states[at]))
            for at in range(first, len(labelled), ticks(EVERY_S))
            if labelled[at : at + ticks(LEAD_UP_S[1])].any()
        ]
    return [start for _, start in sorted(found, key=lambda each: each[0])]


def _to_first_failure(policy: Policy, starts: list[Start], seconds: float) -> list[Stretch]:
    if not starts:
        return []
    return list(Solos(policy, starts, Until(1, seconds), keeps_paths=True).finish().stretches())
