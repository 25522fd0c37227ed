"""Small decision problems whose costs are known exactly. Each is simulated step by step.

Each function gives the cost of every episode. `e` is the error rate on the teacher's states.
"""

import numpy as np

from corrigo.tracks.track import Floats

TEACHERS_LANE, LANE_A, LANE_B = range(3)
NEGLIGIBLE_WEIGHT = 1e-9
"""A discounted episode is cut off once the discount factor has fallen below this."""


def tree(e: float, depth: int, episodes: int, rng: np.random.Generator) -> Floats:
    """The clone errs with chance e on the teacher's path, and always off it."""
    on_path, cost = np.ones(episodes, bool), np.zeros(episodes)
    for _ in range(depth):
        on_path &= rng.random(episodes) >= e
        cost += ~on_path
    return cost


def tree_exact(e: float, depth: int) -> float:
    return depth - (1 - e) * (1 - (1 - e) ** depth) / e


def fork(
    e: float, horizon: int, rounds: int, aggregate: bool, episodes: int, rng: np.random.Generator
) -> Floats:
    """The last round's costs. The learner is right only in the lanes that its data holds."""
    data = {TEACHERS_LANE}
    for number in range(1, rounds + 1):
        errs = rng.random(episodes) < e * horizon
        lanes = np.where(errs, LANE_A if number % 2 else LANE_B, TEACHERS_LANE)
        cost, lost = errs.astype(float), ~np.isin(lanes, list(data))
        for _ in range(horizon - 1):
            cost += lost
        data = set(lanes.tolist()) | (data if aggregate else set())
    return cost


def three_states(
    slip: float,
    steps: int,
    discount: float,
    gets_back: bool,
    episodes: int,
    rng: np.random.Generator,
) -> Floats:
    """The reward lost against the teacher by a learner that plays a2 in s0 with chance `slip`.

    In s2 it `gets_back` to s1 if it has been taught a1 there, and if a1 still leads there.
    """
    # Only the first step is random, so one episode from s1 and one from s2 stand for all.
    state, gap = np.array([1, 2]), np.zeros(2)
    for t in range(1, steps):
        gap += discount**t * (state != 1)
        state = np.where((state == 2) & gets_back, 1, state)
    return np.asarray(np.where(rng.random(episodes) < slip, gap[1], gap[0]), float)


def steps_for(discount: float) -> int:
    return int(np.log(NEGLIGIBLE_WEIGHT) / np.log(discount)) + 1
