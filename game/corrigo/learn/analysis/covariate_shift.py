"""Covariate shift made visible: where the teacher has been, and where the learner goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from corrigo.drivers.policy import Policy, load_policy
from corrigo.errors import UserError
from corrigo.learn.executors import Job
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.exam import Report, shown_exam
from corrigo.run.solo import Solos, Until
from corrigo.store.learners.learner import Round
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.polyline import spans_of
from corrigo.tracks.track import Floats, Track
from corrigo.world.batch import States
from corrigo.world.physics import Failure, World, world_of
from corrigo.world.referee import Score
from corrigo.world.state import State, ticks

KNOWN_M = 1.0
"""Further than this from every labelled place, a learner is outside its data. Caves scale it."""
LEAD_UPS_S, AGAIN_S = (4.5, 3.0, 1.5, 0.7), 6.0
EVERY = 3


@dataclass(frozen=True)
class SurveyedFailure:
    kind: Failure
    state: State
    before: State
    """A few seconds earlier."""
    outside: bool


@dataclass(frozen=True)
class CovariateShift:
    taught: tuple[Floats, ...]
    """Paths of shape (n, 2): the stretches of this track that have labels."""
    inside: tuple[Floats, ...]
    outside: tuple[Floats, ...]
    """The learner's own paths, within its data and beyond it."""
    outside_share: float
    failures: tuple[SurveyedFailure, ...]
    score: Score
    known_m: float
    round: int


def survey_job(store: LearnerStore, tracks: Sequence[Track], round_: Round | None = None) -> Job:
    work = partial(survey, LearnerTrainer(store), tracks, round_)
    return Job("It is driving alone…", work, store)


def survey(
    trainer: LearnerTrainer, tracks: Sequence[Track], round_: Round | None, report: Report
) -> CovariateShift:
    """A round, or else the best, takes its exam. Its paths are compared with its labelled places.

    It drives the first of the tracks. Any others lie on the same ground, and their labels count.
    """
    if not (round_ := round_ or trainer.learner.best):
        raise UserError("It has not learnt anything yet. Record a lap for it first.")
    world = world_of(tracks[0], trainer.config.vehicle)
    here = [each for each in trainer.dataset() if each.track.spec in (t.spec for t in tracks)]
    taught = [path for each in here for path in each.labelled_paths()]
    known = KDTree(np.vstack([np.full((1, 2), 1e9), *taught]))
    known_m = KNOWN_M * world.vehicle.terrain.size * world.vehicle.size
    policy = load_policy(trainer.store, round_)
    exam = shown_exam(policy, tracks[0], keeps_paths=True).finish(report)
    inside, outside, failures, strayed = list[Floats](), list[Floats](), [], []
    for _, _, states, *_, failure in exam.stretches():
        path = states.points
        astray = np.asarray(known.query(path)[0]) > known_m
        inside += _pieces(path, ~astray)
        outside += _pieces(path, astray)
        strayed.append(astray)
        if failure:
            failures.append((failure, states, bool(astray[-ticks(1) :].any())))
    befores = _lead_ups(policy, world, [(kind, states) for kind, states, _ in failures])
    return CovariateShift(
        tuple(map(_thinned, taught)),
        tuple(inside),
        tuple(outside),
        float(np.concatenate(strayed).mean()),
        tuple(
            SurveyedFailure(kind, states[-1], before, is_outside)
            for (kind, states, is_outside), before in zip(failures, befores, strict=True)
        ),
        exam.score,
        known_m,
        round_.round,
    )


def _lead_ups(policy: Policy, world: World, failures: list[tuple[Failure, States]]) -> list[State]:
    """For each path into a failure, the earliest state from which that failure repeats.

    Without the exam's tremor, it may get through from further back.
    """
    found, paths = dict[int, State](), [path for _, path in failures]
    for lead_s in LEAD_UPS_S:
        tried = {i: p[-ticks(lead_s) :][0] for i, p in enumerate(paths) if i not in found}
        if tried:
            solos = Solos(policy, [(world, x) for x in tried.values()], Until(1, AGAIN_S)).finish()
            laps = zip(tried, solos.laps(), strict=True)
            found |= {i: tried[i] for i, (_, lap) in laps if lap.counts[failures[i][0]]}
    return [found.get(i, path[-ticks(LEAD_UPS_S[0]) :][0]) for i, path in enumerate(paths)]


def in_words(shift: CovariateShift) -> str:
    count, laps = len(shift.failures), f"{shift.score.laps:.0f} laps"
    if not shift.taught:
        return f"It has never been shown this track. In {laps} alone it failed {times(count)}."
    strays = (
        f"In {laps} alone, it spent {shift.outside_share:.0%} of its time where it was never taught"
    )
    if not count:
        return f"{strays}, and always found its way back."
    there = sum(failure.outside for failure in shift.failures)
    where = "always" if there == count else times(there) if there else "never"
    return f"{strays}. It failed {times(count)}, and {where} out there."


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _pieces(path: Floats, marked: NDArray[np.bool_]) -> list[Floats]:
    return [_thinned(path[begin : end + 1]) for begin, end in spans_of(marked)]


def _thinned(path: Floats) -> Floats:
    return np.vstack([path[::EVERY], path[-1:]])
