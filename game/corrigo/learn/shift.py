"""Covariate shift made visible: where the teacher has been, and where the learner goes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from corrigo.drivers.actor import Actor
from corrigo.learn.dataset import Source
from corrigo.run.exam import alone, between_respawns, drive_laps
from corrigo.run.seeds import Stream
from corrigo.store.lines import Line
from corrigo.tracks.polyline import spans_of
from corrigo.tracks.track import Floats
from corrigo.world.physics import Failure, World
from corrigo.world.referee import Score, score
from corrigo.world.state import State, ticks

LAPS = 10
KNOWN_M = {"car": 1.0, "quad": 0.4}
"""Further than this from every labelled place, the learner is outside its data."""
LEAD_UP_S = 6.0
EVERY = 3


@dataclass(frozen=True)
class Mishap:
    kind: Failure
    state: State
    before: State
    """A few seconds earlier. From here the policy fails again in just the same way."""
    outside: bool


@dataclass(frozen=True)
class Shift:
    taught: tuple[Floats, ...]
    """Paths of shape (n, 2): the stretches of this track that have labels."""
    inside: tuple[Floats, ...]
    outside: tuple[Floats, ...]
    """The learner's own paths, within its data and beyond it."""
    outside_share: float
    mishaps: tuple[Mishap, ...]
    score: Score


def survey(policy: Actor, world: World, sources: Sequence[Source], seed: int) -> Shift:
    """Let the policy drive alone on practice seeds, and hold its paths against its labels."""
    here = [source for source in sources if source.recording.track.spec == world.track.spec]
    taught = [path for source in here for path in source.labelled_paths()]
    known = KDTree(np.vstack([np.full((1, 2), 1e9), *taught]))
    run, lines = alone(policy, world, world.at_rest(0, Stream.PRACTICE.seed(seed))), list[Line]()
    run.listeners.append(lines.append)
    drive_laps(run, LAPS)

    inside, outside, mishaps, strayed = list[Floats](), list[Floats](), [], []
    for states, failure in between_respawns(lines):
        path = np.array([(state.x, state.y) for state in states])
        astray = np.asarray(known.query(path)[0]) > KNOWN_M[world.vehicle.kind]
        inside += _pieces(path, ~astray)
        outside += _pieces(path, astray)
        strayed.append(astray)
        if failure:
            before = states[-ticks(LEAD_UP_S) :][0]
            mishaps.append(Mishap(failure, states[-1], before, bool(astray[-ticks(1) :].any())))
    return Shift(
        tuple(map(_thinned, taught)),
        tuple(inside),
        tuple(outside),
        float(np.concatenate(strayed).mean()),
        tuple(mishaps),
        score([run.referee], LAPS),
    )


def in_words(shift: Shift) -> str:
    count, laps = len(shift.mishaps), f"{shift.score.laps:.0f} laps"
    if not shift.taught:
        return f"It has never been shown this track. In {laps} alone it failed {times(count)}."
    strays = f"In {laps} alone, it was outside its data {shift.outside_share:.0%} of the time"
    if not count:
        return f"{strays}, and always found its way back."
    there = sum(mishap.outside for mishap in shift.mishaps)
    where = "always" if there == count else times(there) if there else "never"
    return f"{strays}. It failed {times(count)}, and {where} out there."


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _pieces(path: Floats, marked: NDArray[np.bool_]) -> list[Floats]:
    return [_thinned(path[begin : end + 1]) for begin, end in spans_of(marked)]


def _thinned(path: Floats) -> Floats:
    return np.vstack([path[::EVERY], path[-1:]])
