"""Drills: the teacher drives from just before each place where the policy gets into trouble.

This is cloning from the learner's own states, so the labels land where DAgger's would.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from corrigo.drivers.policy import Policy
from corrigo.learn.analysis.troubles import PASSING_S, Trouble, TroubleSearch, search_for_troubles
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.rules import DRILLS
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.learn.methods.clips import next_set
from corrigo.learn.pupil import Pupil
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
    full_name = "Drills"
    labels = DRILLS
    play = PlayMode(
        "drill",
        "Drills",
        "you {drive} where it fails",
        "It {drives} up to a place where it gets into trouble. At GO, you {drive} it through.",
    )

    drill_at: Literal["trouble", "random"] = "trouble"
    """`random` starts the same drills anywhere, as a control for experiments."""

    def prepare(
        self, policy: Policy, pupil: Pupil, teaching: TeachingConfig, seed: int, report: Report
    ) -> TroubleSearch:
        return search_for_troubles(
            policy, pupil.learner, teaching, seed, report, self.drill_at == "random"
        )

    def is_finished(self, plan: TroubleSearch) -> bool:
        return not plan.needed

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        count = min(max(len(context.plan.needed), SET_SIZES[0]), SET_SIZES[1])
        for number, trouble in enumerate(next_set(context, context.plan.troubles, count), 1):
            yield from drill(context, trouble, f"Drill {number} of {count}", trouble.caption)


def drill(context: RoundContext, trouble: Trouble, title: str, caption: str) -> Iterator[Episode]:
    """The teacher's tries at driving through a trouble, until one succeeds."""
    for lead_s, speed in tries_at(trouble):
        world, start = context.world(trouble.track), trouble.before(ROLL_S + lead_s)
        run = context.run(world, start, Handover(ROLL_S), "drive", speed=speed)
        longest_s = (ROLL_S + 1.5 * lead_s + AFTER_S) / speed
        longest_s += PASSING_S if trouble.is_encounter else 0.0
        yield (episode := Episode(run, longest_s, True, title, caption, trouble.past_m(AFTER_S)))
        if not episode.failed:
            return


def tries_at(trouble: Trouble) -> Iterator[tuple[float, float]]:
    """How long before the trouble the teacher takes over, and the game's speed, at each try.

    Ice on the way moves the start back to the dry road before it, where brakes still work.
    """
    states, most_s = trouble.lead_up, len(trouble.lead_up) * TICK_S - ROLL_S
    icy = [i for i, state in enumerate(states) if trouble.track.grip_at(state.progress) < 1]
    ice_is_near = icy and (len(states) - icy[-1]) * TICK_S < LEAD_S
    on_ice_s = (len(states) - icy[0]) * TICK_S if ice_is_near else 0
    lead_s, speed = max(LEAD_S, min(on_ice_s + BEFORE_ICE_S, most_s)), 1.0
    for _ in range(TRIES):
        yield lead_s, speed
        if lead_s + EARLIER_S / 2 <= most_s:
            lead_s = min(lead_s + EARLIER_S, most_s)
        else:
            speed *= SLOWER
