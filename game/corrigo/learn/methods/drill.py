"""Drills: the teacher drives from just before each place where the policy fails.

This is cloning from the learner's own states, so that the labels land where DAgger's would.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from corrigo.drivers.policy import Policy
from corrigo.learn.analysis.troubles import Practice, practise
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.run.control import Handover
from corrigo.run.exam import Report

COUNTDOWN_S = 1.0
DRIVE_S = 3.0
LEADS_S = (2.0, 3.0)
"""How long before the trouble each try begins."""
SET_SIZES = (3, 6)


@dataclass(frozen=True)
class Drills(Method):
    name = "drill"
    recorded_as = "drill"
    play = PlayMode("drill", "Drills", "go straight to where it fails")

    drill_at: Literal["trouble", "random"] = "trouble"
    """`random` starts the same drills anywhere, as a control for experiments."""

    def prepare(
        self, policy: Policy, dataset: Dataset, teaching: TeachingConfig, seed: int, report: Report
    ) -> Practice:
        return practise(policy, teaching.tracks, seed, report, self.drill_at == "random")

    def is_finished(self, plan: Practice) -> bool:
        return plan.is_clean

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        troubles = context.plan.next_set(*SET_SIZES)
        for number, trouble in enumerate(troubles, 1):
            for lead_s in LEADS_S:
                start = trouble.before(lead_s + COUNTDOWN_S)
                run = context.run(
                    context.world(trouble.track), start, Handover(COUNTDOWN_S), "drive"
                )
                title = f"Drill {number} of {len(troubles)}"
                episode = Episode(run, COUNTDOWN_S + DRIVE_S, True, title, trouble.caption)
                yield episode
                if not episode.failed:
                    break
