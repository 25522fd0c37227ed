"""Drills: the teacher drives from just before each place where the policy gets into trouble.

This is cloning from the learner's own states, so the labels land where DAgger's would.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from corrigo.drivers.policy import Policy
from corrigo.learn.analysis.troubles import Practice, Trouble, practise
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.run.control import Handover
from corrigo.run.exam import Report
from corrigo.world.state import TICK_S

SET_SIZES = (3, 6)
ROLL_S = 1.0
"""The learner drives for this long, so that the teacher takes over a vehicle that is under way."""
LEAD_S, AFTER_S = 2.0, 0.8
BEFORE_ICE_S = 1.2
TRIES = 3
EARLIER_S, SLOWER = 1.0, 0.75
"""Each retry starts this much earlier or, where the lead-up has run out, runs this much slower."""


@dataclass(frozen=True)
class Drills(Method):
    name = "drill"
    recorded_as = "drill"
    play = PlayMode(
        "drill",
        "Drills",
        "you {drive} where it fails",
        "It {drives} up to a place where it gets into trouble. At GO, you {drive} it through.",
    )

    drill_at: Literal["trouble", "random"] = "trouble"
    """`random` starts the same drills anywhere, as a control for experiments."""

    def prepare(
        self, policy: Policy, dataset: Dataset, teaching: TeachingConfig, seed: int, report: Report
    ) -> Practice:
        return practise(policy, dataset, teaching, seed, report, self.drill_at == "random")

    def is_finished(self, plan: Practice) -> bool:
        return not plan.needed

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        count = min(max(len(context.plan.needed), SET_SIZES[0]), SET_SIZES[1])
        first = context.sets_begun * count
        troubles = itertools.islice(itertools.cycle(context.plan.troubles), first, first + count)
        for number, trouble in enumerate(troubles, 1):
            for lead_s, speed in tries_at(trouble):
                world, start = context.world(trouble.track), trouble.before(ROLL_S + lead_s)
                run = context.run(world, start, Handover(ROLL_S), "drive")
                run.speed, longest_s = speed, (ROLL_S + 1.5 * lead_s + AFTER_S) / speed
                title, past_m = f"Drill {number} of {count}", trouble.past_m(AFTER_S)
                yield (episode := Episode(run, longest_s, True, title, trouble.caption, past_m))
                if not episode.failed:
                    break


def tries_at(trouble: Trouble) -> Iterator[tuple[float, float]]:
    """How long before the trouble the teacher takes over, and the game's speed, at each try.

    Ice on the way moves the start back to the dry road before it, where brakes still work.
    """
    states, most_s = trouble.lead_up, len(trouble.lead_up) * TICK_S - ROLL_S
    icy = [i for i, state in enumerate(states) if trouble.track.grip_at(state.progress) < 1]
    on_ice_s = (
        (len(states) - icy[0]) * TICK_S if icy and (len(states) - icy[-1]) * TICK_S < LEAD_S else 0
    )
    lead_s, speed = max(LEAD_S, min(on_ice_s + BEFORE_ICE_S, most_s)), 1.0
    for _ in range(TRIES):
        yield lead_s, speed
        if lead_s + EARLIER_S / 2 <= most_s:
            lead_s = min(lead_s + EARLIER_S, most_s)
        else:
            speed *= SLOWER
