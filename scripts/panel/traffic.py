"""Two more minutes of teaching, among traffic, for a learner that has been taught alone."""

from dataclasses import replace

from msgspec import structs

from corrigo.drivers.policy import Policy
from corrigo.drivers.teachers import teacher_for
from corrigo.lab.runner import ResultRow
from corrigo.learn.course import teach
from corrigo.names import METHODS
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.world.randomization import Randomization
from scripts.panel.courses import ROUNDS, TAUGHT, PanelCourse, last_policy, row_of

TRAFFIC = Randomization(traffic=5)
MORE_ROUNDS, ROUND_S, LAPS_A_TRACK = 4, 30.0, 4


def among_traffic(course: PanelCourse, methods: tuple[str, ...]) -> list[ResultRow]:
    """A row for the learner as it was, and one for each method."""
    rows = [_row(course, "before", last_policy(course.taught()))]
    for method in methods:
        recipe = structs.replace(course.teaching.recipe, randomization=TRAFFIC)
        teaching = replace(
            course.teaching, method=METHODS[method](), recipe=recipe,
            rounds=ROUNDS + MORE_ROUNDS, round_seconds=ROUND_S,
        )  # fmt: skip
        with course.copied() as trainer:
            teach(trainer, teaching, teacher_for(course.player))
            rows.append(_row(course, method, last_policy(trainer.store)))
    return rows


def _row(course: PanelCourse, title: str, policy: Policy) -> ResultRow:
    unseen, seed = course.venue.worlds(course.seed)[TAUGHT:], course.seed
    score = examine(policy, unseen, LAPS_A_TRACK, Stream.TEST, seed, randomization=TRAFFIC).score
    met = {"bumps_per_lap": score.bumps / score.laps, "passes_per_lap": score.passes / score.laps}
    return row_of(course.venue, title, course.player, seed, score) | met
